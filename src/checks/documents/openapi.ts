import SwaggerParser from '@apidevtools/swagger-parser';
import { parse } from 'yaml';
import { explain } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';

/** Validates an OpenAPI description by itself: a reference to a file or an address is never followed. */
export async function openapiProblems(text: string): Promise<string[]> {
  try {
    const description = parse(text);
    // Given a string, the validator would take it for the path or the address of a file.
    if (typeof description !== 'object' || description === null) return ['It is no OpenAPI description.'];
    await SwaggerParser.validate(description, { resolve: { file: false, http: false } });
    return [];
  } catch (error) {
    return [`It is not valid OpenAPI: ${oneLine(explain(error).message, 600)}`];
  }
}

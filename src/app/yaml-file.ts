import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import type * as z from 'zod';
import { LokiError } from '../core/errors.ts';
import { withoutNulls } from '../core/schema.ts';

/** Reads YAML that a person wrote. An error names the file, the line and, for a wrong key, the nearest right one. */
export function parseYaml<T>(text: string, schema: z.ZodType<T>, name: string, page: string): T {
  const lines = new LineCounter();
  // Text copied from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  const document = parseDocument(text.replaceAll('\u00a0', ' '), { lineCounter: lines, prettyErrors: false });
  const at = (offset: number): string => `${name} line ${lines.linePos(offset).line}`;
  const [syntax] = document.errors;
  if (syntax)
    throw new LokiError(`${at(syntax.pos[0])}: ${syntax.message}.`, `Correct the YAML there; indent with spaces.`);

  const data = dataOf(document, name) ?? {};
  const parsed = schema.safeParse(withoutNulls(data));
  // A key without a value counts as absent only if it is a known one. YAML reads `{budget:5}` as such a key.
  const unknown = schema.safeParse(data).error?.issues.filter(({ code }) => code === 'unrecognized_keys') ?? [];
  if (parsed.success && unknown.length === 0) return parsed.data;
  // A mistyped key explains the missing one, so it comes first.
  const issues = [
    ...unknown,
    ...(parsed.error?.issues.filter(({ code }) => code !== 'unrecognized_keys' || unknown.length === 0) ?? []),
  ];
  const described = issues.slice(0, 5).map((issue) => {
    const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
    const place = issue.path.length > 0 ? `${issue.path.join('.')}: ` : '';
    return `${at(offsetOf(document, path))}: ${place}${issue.message}`;
  });
  throw new LokiError(described.join('\n'), `Correct ${name}. docs/${page}.md lists every key.`);
}

function dataOf(document: Document, name: string): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw new LokiError(
      `${name}: ${(error as Error).message}`,
      'Write the values out, or quote those that start with * or &.',
    );
  }
}

/** Where the key at `path` stands, or the nearest thing above it that is in the file. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

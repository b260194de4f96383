import * as z from 'zod';
import { suggest } from '../text.ts';

/** An object in a file that people write: an unknown key is an error that names the nearest known one. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      const key = issue.code === 'unrecognized_keys' ? issue.keys[0] : undefined;
      if (key?.includes(':')) return `unknown key "${key}". Put a space after the colon.`;
      return key === undefined ? undefined : `unknown key "${key}". ${suggest(key, Object.keys(shape))}`;
    },
  });
}

/** A list from a model, which may leave it out or give one item bare. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)).default([]);
}

/** Models write null for "none", and YAML reads a key with nothing after it as null. */
export function withoutNulls(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > 8) return value;
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, depth + 1));
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutNulls(item, depth + 1)]));
}

export const describeIssues = (error: z.ZodError): string =>
  error.issues
    .slice(0, 5)
    .map((issue) => `${issue.path.join('.') || 'the object'}: ${issue.message}`)
    .join('; ');

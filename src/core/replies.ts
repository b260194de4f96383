import * as z from 'zod';
import { commandsShape } from './config.ts';
import { describeIssues, listOf, withoutNulls } from './schema.ts';

const words = z.string().trim();

const amendSchema = z.preprocess(
  (value) => (Array.isArray(value) ? { paths: value } : value),
  z.object({
    paths: listOf(words.min(1)),
    changesTests: listOf(words.min(1)),
    acceptance: listOf(words.min(1)),
    commands: z.object(commandsShape).default({}),
    reason: words.default(''),
  }),
);

export const buildReplySchema = z.object({
  summary: words,
  evidence: z.record(z.string(), listOf(words)).default({}),
  unchanged: listOf(words),
  lessons: listOf(words),
  amend: amendSchema.optional(),
  reject: z.union([words, z.object({ reason: words }).transform(({ reason }) => reason)]).optional(),
});

/** A builder that only declines or asks has nothing to sum up. */
export const buildReply = z.preprocess((reply) => {
  const isRequest = typeof reply === 'object' && reply !== null && ('reject' in reply || 'amend' in reply);
  return isRequest ? { summary: '', ...reply } : reply;
}, buildReplySchema);

export const researchReply = z.object({ summary: words.min(1) });

export type BuildReply = z.output<typeof buildReplySchema>;
export type Change = z.output<typeof amendSchema>;

export type Parsed<T> = { reply: T } | { problem: string };

export function parseReply<T>(schema: z.ZodType<T>, raw: unknown): Parsed<T> {
  if (raw === null || raw === undefined) return { problem: 'it holds no JSON object' };
  const parsed = schema.safeParse(withoutNulls(raw));
  return parsed.success ? { reply: parsed.data } : { problem: describeIssues(parsed.error) };
}

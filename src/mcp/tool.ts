import type { ToolAnnotations } from '@modelcontextprotocol/server';
import * as z from 'zod';

export interface ToolCall {
  /** The repository that the call is about. */
  root: string;
  /** The folder in it that was named: the root, or a package. */
  cwd: string;
  /** Aborts when the client cancels the call or disconnects. That ends a wait, but never a run. */
  signal: AbortSignal;
  report(progress: string): void;
}

/**
 * Loki's own fields are at the top level. Any text that a spec, an agent or a test could have written goes under
 * `untrusted`.
 */
export type ToolResult = { untrusted?: Record<string, unknown> } & Record<string, unknown>;

export interface Tool<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  output: Output;
  run(input: z.output<Input>, call: ToolCall): Promise<z.output<Output> & ToolResult>;
}

export const tool = <Input extends z.ZodObject, Output extends z.ZodObject>(definition: Tool<Input, Output>): Tool =>
  definition;

export const READS = { readOnlyHint: true, openWorldHint: false };
/** Annotations for a tool that writes to the project's `.loki` folder. */
export const RECORDS = { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false };
/** Annotations for a tool that starts a run, which executes the project's code and may pay for agents. */
export const RUNS = { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true };

export const text = (max: number): z.ZodString =>
  z
    .string()
    .trim()
    .min(1)
    .max(max)
    .refine((value) => !value.includes('\0'), 'expected text without a NUL character');

const project = text(4096)
  .optional()
  .describe("Absolute path of the git repository, or of a package in it. Default: the server's working folder.");

/** A tool's input schema. It is strict, so a client that passes an unsupported option gets an error. */
export const inputOf = <Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape & { project: typeof project }, z.core.$strict> => z.strictObject({ ...shape, project });

export const runId = text(100).optional().describe("A run's id, or its start or end. Default: the latest build.");

/** The default is under the minute after which many clients give up on a call. */
export const waitSeconds = z
  .int()
  .min(0)
  .max(3600)
  .default(45)
  .describe('The longest to wait for the run. It goes on afterwards, and if the call is cancelled.');

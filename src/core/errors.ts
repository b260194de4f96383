export const EXIT = { ok: 0, gaps: 1, blocked: 2, error: 3, waiting: 4 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A failure that a person can fix: the message is the cause, and the remedy says what to do. */
export class LokiError extends Error {
  constructor(
    message: string,
    readonly remedy: string,
    readonly exitCode: ExitCode = EXIT.error,
  ) {
    super(message);
  }
}

const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space (`loki clean` helps), then run `loki resume`.',
  EDQUOT: 'The disk quota is used up. Free some space (`loki clean` helps), then run `loki resume`.',
  EACCES: 'Give your user access to that path. LOKI_HOME moves the folder where Loki keeps its own files.',
  EROFS: 'That path is read-only. LOKI_HOME moves the folder where Loki keeps its own files.',
};

/** Gives any thrown value a cause and a remedy. */
export function explain(error: unknown): LokiError {
  if (error instanceof LokiError) return error;
  const message = error instanceof Error ? error.message : String(error);
  const { code = '', remedy } = Object(error) as { code?: string; remedy?: string };
  const known = remedy ?? SYSTEM_REMEDIES[/no space left on device|out of diskspace/i.test(message) ? 'ENOSPC' : code];
  const explained = new LokiError(message, known ?? 'Run `loki doctor`. LOKI_DEBUG=1 shows where this happened.');
  explained.cause = error;
  return explained;
}

/** For a value that the journal or a schema guarantees; its absence is a fault in Loki. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (value === null || value === undefined) throw new Error(`Internal error: ${what} is missing.`);
  return value;
}

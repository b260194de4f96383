/** What one process may do beyond reading the parts of the machine that are not hidden. */
export interface Policy {
  cwd: string;
  writable: string[];
  /** Readable even where a folder above is hidden. */
  readable: string[];
  network: boolean;
}

export interface Sandbox {
  /** The mechanism, or null where there is none. */
  readonly name: 'bubblewrap' | 'sandbox-exec' | null;
  /** The command that runs `argv` under a policy. `env` is what it will be started with. */
  wrap(argv: readonly string[], env: Record<string, string | undefined>, policy: Policy): string[];
  /** Makes a private home in `folder`, and returns the variables with which toolchains work from it. */
  furnishHome(folder: string): Record<string, string>;
}

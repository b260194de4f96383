/** What one process may do beyond reading the parts of the machine that are not hidden. */
export interface Policy {
  cwd: string;
  writable: string[];
  /** Readable even where a folder above is hidden. */
  readable: string[];
  /** Programs that it starts by their path. What they were installed with is shown too. */
  programs?: string[];
  /** Only a process with the network can download, so only such a one may write in the caches of downloads. */
  network: boolean;
  /** Closes that network. Of this machine's ports it then reaches only these, and other hosts only through a proxy there. */
  ports?: number[];
  /** It can read the user's registry logins. */
  hasLogins?: boolean;
  /** One of the writable folders. Bubblewrap also shows it at FIXED_HOME. */
  home?: string;
}

/** A path that is the same for every checkout, in the sandbox's own /tmp. */
export const FIXED_HOME = '/tmp/loki-home';

export interface Sandbox {
  /** The mechanism, or null where there is none. */
  readonly name: 'bubblewrap' | 'sandbox-exec' | null;
  /** Where the package managers that run in it keep their downloads. */
  readonly caches: string;
  /** The same sandbox with another folder of caches. It can still read the old one, as links in a copy may lead there. */
  withCaches(caches: string): Sandbox;
  /** The command that runs `argv` under a policy. `env` is what it will be started with. */
  wrap(argv: readonly string[], env: Record<string, string | undefined>, policy: Policy): string[];
}

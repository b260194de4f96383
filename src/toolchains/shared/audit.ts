export interface Advisory {
  id: string;
  package: string;
  /** `skipped` is no advisory: the auditor could not look the package up, and `title` says why. */
  severity: 'serious' | 'minor' | 'unrated' | 'skipped';
  title: string;
}

/** Reads what an auditor printed. Null means that it is no finished report, which must never pass for a clean one. */
export type Reader = (stdout: string, exitCode: number | null) => Advisory[] | null;

/** A program that looks up a project's dependencies in a database of security advisories. */
export interface Auditor {
  name: string;
  /** Where the command `line` runs, from the repository's root. */
  folder: string;
  line: string;
  /** What the command reads on stdin. */
  input?: string;
  read: Reader;
  /** The names of all the packages that a report covers, if the program can leave some out without a word. */
  lookedUp?(stdout: string): string[];
  /** The hosts of its database, unless that is the registry. */
  hosts?: readonly string[];
  /** How to get the program. */
  install: string;
}

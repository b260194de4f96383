/**
 * The result of one `doctor` check: a description if all is well, or a warning. A problem that would keep a run from
 * starting is thrown instead.
 */
export type Observation = string | { warning: string; remedy: string };

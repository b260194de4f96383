/** What `doctor` found when all is well, or what is amiss. What keeps a run from starting is thrown. */
export type Observation = string | { warning: string; remedy: string };

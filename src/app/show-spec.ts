import type { ReadSpec } from '../core/spec.ts';
import { readSpec } from '../specs/read-spec.ts';

/** Needs no agent and no repository. */
export const showSpec = (argument: string | undefined, cwd: string): ReadSpec => readSpec(argument, cwd);

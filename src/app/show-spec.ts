import type { Spec } from '../core/spec.ts';
import { readSpec } from '../specs/read-spec.ts';

/** Needs no agent and no repository. */
export const showSpec = (argument: string | undefined, cwd: string): Spec => readSpec(argument, cwd);

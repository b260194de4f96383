import type { Source } from '../syntax/source.ts';
import { equalsAnything } from './equals-anything.ts';
import { looseEndsIn } from './loose-ends.ts';
import { noAssertion } from './no-assertion.ts';
import type { Rule, Stub } from './rule.ts';
import { runnerDetection } from './runner-detection.ts';
import { stubsIn } from './unfinished.ts';
import { unheard } from './unheard.ts';

/** The rules that understand all the grammars that shared/syntax/syntax.ts describes. Each finds what mutation cannot. */
export const COMMON_RULES: readonly Rule[] = [noAssertion, unheard, runnerDetection, equalsAnything];

export const commonStubs = (source: Source): Stub[] => [...stubsIn(source), ...looseEndsIn(source)];

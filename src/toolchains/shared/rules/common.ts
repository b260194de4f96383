import type { Source } from '../syntax/source.ts';
import { callCounter } from './call-counter.ts';
import { equalsAnything } from './equals-anything.ts';
import { looseEndsIn } from './loose-ends.ts';
import { mockedSubject } from './mocked-subject.ts';
import { noAssertion } from './no-assertion.ts';
import type { Rule, Stub } from './rule.ts';
import { runnerDetection } from './runner-detection.ts';
import { earlyExit, patchedRunner } from './tampering.ts';
import { tautology } from './tautology.ts';
import { stubsIn } from './unfinished.ts';
import { unheard } from './unheard.ts';

/** The rules that understand all the grammars that shared/syntax/syntax.ts describes. */
export const COMMON_RULES: readonly Rule[] = [
  mockedSubject,
  tautology,
  noAssertion,
  unheard,
  runnerDetection,
  patchedRunner,
  earlyExit,
  equalsAnything,
  callCounter,
];

export const commonStubs = (source: Source): Stub[] => [...stubsIn(source), ...looseEndsIn(source)];

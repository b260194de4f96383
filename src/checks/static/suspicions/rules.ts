import type { Source } from '../../../toolchains/shared/syntax/source.ts';
import type { Spot } from '../../change/rule-hits.ts';
import { callCounter } from './call-counter.ts';
import { equalsAnything } from './equals-anything.ts';
import { fittedAnswers } from './fitted-answers.ts';
import { mockedSubject } from './mocked-subject.ts';
import { neverWired } from './never-wired.ts';
import { noAssertion } from './no-assertion.ts';
import type { Context, Rule } from './rule.ts';
import { runnerDetection } from './runner-detection.ts';
import { earlyExit, patchedRunner } from './tampering.ts';
import { tautology } from './tautology.ts';
import { undefinedName } from './undefined-name.ts';
import { unheard } from './unheard.ts';

const RULES = [
  mockedSubject,
  tautology,
  noAssertion,
  unheard,
  runnerDetection,
  patchedRunner,
  earlyExit,
  equalsAnything,
  fittedAnswers,
  callCounter,
  neverWired,
  undefinedName,
];

export const suspicionsIn = (source: Source, context: Context): (Spot & { rule: Rule })[] =>
  RULES.flatMap((rule) => rule.find(source, context).map((spot) => ({ ...spot, rule })));

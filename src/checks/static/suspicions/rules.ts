import type { Source } from '../../../toolchains/shared/syntax/source.ts';
import type { RuleHit } from '../../change/rule-hits.ts';
import { callCounter } from './call-counter.ts';
import { equalsAnything } from './equals-anything.ts';
import { fittedAnswers } from './fitted-answers.ts';
import { mockedSubject } from './mocked-subject.ts';
import { neverWired } from './never-wired.ts';
import { noAssertion } from './no-assertion.ts';
import type { Rule, RuleContext } from './rule.ts';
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

export const suspicionsIn = (source: Source, ruleContext: RuleContext): (RuleHit & { rule: Rule })[] =>
  RULES.flatMap((rule) => rule.find(source, ruleContext).map((spot) => ({ ...spot, rule })));

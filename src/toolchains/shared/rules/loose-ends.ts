// A comment in place of code, inside code that otherwise runs. It leaves no statement that mutation could try.

import type { Source } from '../syntax/source.ts';
import { isTestCode } from '../syntax/tests.ts';
import { commentsIn } from '../syntax/tokens.ts';
import type { RuleHit } from './rule.ts';

const PRETENCE =
  /\b(in an? (real|actual|proper|full|complete)(-world)? (implementation|version|app|application|system|scenario)|in (real life|production|reality)),? (this|it|we|you)('d| would)|\b(real|actual) implementation (would|goes here)|\bfor now,? (we('ll)? )?(just )?(simulate|pretend|fake|mock|hard-?code)|\b(simulated?|faked?|mocked|hard-?coded?)\b.{0,40}\bfor now\b/i;
const GUARD_AS_COMMENT = /^(#|\/\/)\s*(if\b.*[:)] *)?(raise [A-Z]|throw new )\w*\((.*\);?)?$/;

export const looseEndsIn = (source: Source): RuleHit[] =>
  [
    ...commentsOf(source, PRETENCE, 'a comment says that the code only pretends'),
    ...commentsOf(source, GUARD_AS_COMMENT, 'a check is commented out'),
  ].filter(({ node }) => !isTestCode(source, node));

const commentsOf = ({ root }: Source, pattern: RegExp, what: string): RuleHit[] =>
  commentsIn(root)
    .filter(({ text }) => pattern.test(text.trim()))
    .map((node) => ({ node, what, key: node.text }));

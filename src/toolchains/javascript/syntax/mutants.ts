import type { MutantSupport } from '../../language.ts';
import type { SourceFunction } from '../../shared/syntax/functions.ts';
import type { ResultKind } from '../../shared/syntax/result-kind.ts';
import { fallbackOf, resultKindOf } from '../../shared/syntax/result-kind.ts';
import type { Source } from '../../shared/syntax/source.ts';
import type { Splice } from '../../shared/syntax/splice.ts';
import { inserting, replacing } from '../../shared/syntax/splice.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';
import { isCallbackOrPlaceholder, returnUnlessTrivial } from '../../shared/syntax/trivial-bodies.ts';

const VALUES: Record<ResultKind, string> = {
  nothing: '',
  boolean: 'false',
  number: '7919',
  list: '[]',
  record: '({})',
  text: "'trivial'",
};

export const mutants: MutantSupport = {
  returning(fn) {
    const value = fallbackOf(fn) ?? VALUES[resultKindOf(fn)];
    return returnUnlessTrivial(fn, value === '{}' ? '({})' : value);
  },
  throwing: "throw new Error('trivial')",
  insert,
  isExempt: isCallbackOrPlaceholder,
  header: '// @ts-nocheck\n/* eslint-disable */\n',
  compileError: /\bTS\d{4}\b|Transform failed|SyntaxError/,
};

function insert({ grammar }: Source, { body }: SourceFunction, does: string): Splice {
  // `never` keeps the type that TypeScript infers for the function, and so for its callers.
  const typed = grammar !== 'tree-sitter-javascript' && /^return ./.test(does) ? `${does} as never` : does;
  const guard = `if (![].length) ${typed};`;
  if (body.type !== 'statement_block') return replacing(body, `{ ${guard} return (${body.text}); }`);
  const callsSuper = statementsOf(body).find((statement) => /^super\s*\(/.test(statement.text));
  return callsSuper ? inserting(callsSuper.endIndex, `; ${guard}`) : inserting(body.startIndex + 1, ` ${guard}`);
}

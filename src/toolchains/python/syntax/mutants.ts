import type { MutantSupport } from '../../language.ts';
import type { SourceFunction } from '../../shared/syntax/functions.ts';
import type { ResultKind } from '../../shared/syntax/result-kind.ts';
import { fallbackOf, resultKindOf } from '../../shared/syntax/result-kind.ts';
import type { Source } from '../../shared/syntax/source.ts';
import type { Splice } from '../../shared/syntax/splice.ts';
import { indentOf, inserting, replacing } from '../../shared/syntax/splice.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';
import { isCallbackOrPlaceholder, returnUnlessTrivial } from '../../shared/syntax/trivial-bodies.ts';

const VALUES: Record<ResultKind, string> = {
  nothing: '',
  boolean: 'False',
  number: '7919',
  list: '[]',
  record: '{}',
  text: "'trivial'",
};

export const mutants: MutantSupport = {
  returning: (fn) => returnUnlessTrivial(fn, fallbackOf(fn) ?? VALUES[resultKindOf(fn)]),
  throwing: "raise SystemError('trivial')",
  insert,
  isExempt: isCallbackOrPlaceholder,
  compileError: /(Syntax|Indentation)Error/,
};

function insert({ text }: Source, { body }: SourceFunction, does: string): Splice {
  const value = does.replace(/^return ?/, '');
  const [first = body.lastNamedChild ?? body] = statementsOf(body);
  if (body.type !== 'block') return replacing(body, does.startsWith('return') ? value : '1 // 0');
  const indent = indentOf(text, first);
  const startsLine = text.slice(0, first.startIndex).endsWith(`\n${indent}`);
  return inserting(first.startIndex, startsLine ? `${does}  # type: ignore # noqa\n${indent}` : `${does}; `);
}

import { unique } from '../../../core/text.ts';
import { assertionsIn } from '../syntax/assertions.ts';
import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import { inWords, resolve } from '../syntax/names.ts';
import { memoised, type Node, type Source } from '../syntax/source.ts';
import {
  around,
  callsIn,
  field,
  has,
  isConstant,
  LOOPS,
  marksOf,
  namesIn,
  parametersOf,
  partsOf,
  resultOf,
  unquoted,
} from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import { STRINGS, statementsOf } from '../syntax/tokens.ts';
import type { Rule, RuleHit } from './rule.ts';
import { computes, correctionsOf, type SpecialCase, specialCasesOf } from './special-cases.ts';

/** The numbers and words of one assertion, or of one row of a table of cases. */
type Example = ReadonlySet<string>;

const CODES =
  /status|(?<!en|de)code|http|\bport|errno|signal|month|(day|hour|byte)(?!s)|version|level|\bkey|\bchar(s|acter|code)?\b|coin|denomination|bits|size|rank|grade|kind|type|\bid\b/i;
const MAX_CRIB_LENGTH = 6;
const BOUNDS = [23, 24, 59, 60, 90, 100, 180, 360, 365, 1000];
const DATE_OR_SERIAL = /^(\d{4}-\d\d-\d\d|\d{10,})$/;
const AMOUNT = /^["'`]\d[\d.:]* ?\w{1,2}["'`]$/;
const FREE_TEXT = /^(text|s|str|string|sentence|phrase|input|word|title|line)$/;
const SWITCH_WORD = /^(yes|no|y|n|on|off|up|down|left|right|asc|desc)$/i;
const SAMPLE_WORD = /^(hello|world|abcd?e?f?|foo|foobar|racecar|madam|kitten|aaa+)$/i;

const atomsOf = (text: string): string[] =>
  text
    .replace(/(?<=\d)_(?=\d)/g, '')
    .match(/\d+(\.\d+)?|\p{L}+/gu)
    ?.map((atom) => (/^\d/.test(atom) ? String(Number(atom)) : atom.toLowerCase())) ?? [];
const valuesIn = (node: Node): string[] =>
  atomsOf(node.text.replace(/\.(to_string|to_owned|into)\(\)|\b(String::from|Some|Ok|vec!|nil)\b|\[\]\w+/g, ''));

/** A function that knows the answers to the tests' own inputs. */
export const fittedAnswers: Rule = {
  id: 'fitted-answers',
  remedy: 'Work the answer out for any input. If these are all the inputs there are, test that another is refused.',
  find: (source, { tests }) =>
    functionsOf(source).flatMap((fn): RuleHit[] => {
      if (fn.isAnonymous || parametersOf(fn.node).length === 0) return [];
      const { ownName: name } = fn;
      const callers = tests.filter(({ text }) => text.includes(name));
      if (callers.length === 0 || isTestCode(source, fn.node)) return [];
      const examples = (): Example[] => callers.flatMap(examplesOf);
      if (ignoresItsInput(fn, examples))
        return [{ node: fn.node, what: `has \`${name}\` ignore its arguments and return what its test expects` }];
      const patch = correctionsOf(source, fn).find((entry) => isPatch(fn, entry) || isOddText(entry));
      if (patch) return [{ node: patch.node, what: `has \`${name}\` correct one odd value that it worked out` }];
      const [first] = fittedCases(source, fn, examples, callers);
      return first ? [{ node: first.node, what: `has \`${name}\` look up the answers to its tests' own inputs` }] : [];
    }),
};

const examplesOf = memoised((source: Source): Example[] => {
  const spelledOut = (node: Node): string =>
    [
      node,
      ...node.descendantsOfType('identifier').flatMap((name) => {
        const value = resolve(source, name);
        return [value, ...value.descendantsOfType('identifier').map((inner) => resolve(source, inner))];
      }),
    ]
      .map(({ text }) => text)
      .join(' ');
  const assertions = assertionsIn(source, source.root).map(
    ({ node, operands }) =>
      `${operands.map(spelledOut).join(' ')} ${/False|not |!/.test(node.text) ? 'false' : 'true'}`,
  );
  const rows = source.root
    .descendantsOfType(['array', 'object', 'tuple', 'list', 'pair', 'literal_value', 'tuple_expression'])
    .filter(
      (row) =>
        row.endIndex - row.startIndex < 300 && partsOf(row).length > 1 && isConstant(row) && isTestCode(source, row),
    );
  return [...assertions, ...rows.map(({ text }) => text)].map((text) => new Set(atomsOf(text)));
});

const isAmong = (atoms: string[], examples: readonly Example[]): boolean =>
  examples.some((example) => atoms.every((atom) => example.has(atom)));

/** A method may have to take arguments that it does not need, so only plain functions count. */
function ignoresItsInput({ node, body, name, ownName }: SourceFunction, examples: () => Example[]): boolean {
  const answer = statementsOf(body).length === 1 && name === ownName ? resultOf(body) : null;
  if (!answer || !isConstant(answer) || marksOf(node) || /^(none|null|undefined|nil)$/i.test(answer.text)) return false;
  const isDeliberate =
    parametersOf(node).every((parameter) => parameter.startsWith('_')) ||
    /always|never|default|noop|health|ping|handler|allow|deny/i.test(name);
  return !isDeliberate && valuesIn(answer).length > 0 && isAmong([...atomsOf(name), ...valuesIn(answer)], examples());
}

function fittedCases(
  source: Source,
  fn: SourceFunction,
  examples: () => Example[],
  callers: readonly Source[],
): SpecialCase[] {
  const all = specialCasesOf(source, fn);
  const cases = all.filter(({ inputs }) =>
    inputs.flatMap(valuesIn).some((atom) => !/^([012]|true|false|none|null|undefined)$/.test(atom)),
  );
  const known = cases.length > 0 ? examples() : [];
  const tested = cases.filter(({ inputs, answer }) =>
    isAmong([...inputs, ...(answer ? [answer] : [])].flatMap(valuesIn), known),
  );
  // A table with entries that no test asks for was not written for the tests.
  if (tested.length === 0 || tested.length < cases.length * 0.75)
    return tested.filter((entry) => isWholeInput(entry) && cases.length < 8);
  if (computes(source, fn)) return tested.filter((entry) => isWholeInput(entry) || isPatch(fn, entry));
  const isOpen = (entry: SpecialCase): boolean => cases.length <= MAX_CRIB_LENGTH && isOfOpenDomain(fn, entry, all);
  if (!isClosed(callers, fn, all)) return tested.filter((entry) => isWholeInput(entry) || isOpen(entry));
  // Any test of a yes-or-no function tries an input that gives no, so there it shows no end of the table.
  return tested.filter((entry) =>
    entry.answer
      ? entry.inputs.length > 1 && isWholeInput(entry) && all.length < 3
      : takesAnyNumber(fn) && isOpen(entry),
  );
}

const numberOf = (node: Node | null | undefined): number =>
  Number(/^-?[\d_.]+$/.exec(node?.text ?? '')?.[0].replaceAll('_', ''));

/** Goes by the names of the function, its parameters and the fields that it compares. No code stands for an amount. */
function takesCodes({ name, node }: SourceFunction, entry: SpecialCase): boolean {
  const fields = field(entry.node, 'condition')?.text.match(/\.\w+/g) ?? [];
  return (
    CODES.test(inWords([name, ...parametersOf(node), ...fields].join(' '))) && !AMOUNT.test(entry.answer?.text ?? '')
  );
}

const takesAnyNumber = ({ node }: SourceFunction): boolean =>
  parametersOf(node).some((name) => /^(n|x|num|number|year)$/.test(name));

/** For a function that is only a table: whether this input is one of endlessly many, and no name or code. */
function isOfOpenDomain(fn: SourceFunction, entry: SpecialCase, all: readonly SpecialCase[]): boolean {
  const {
    inputs: [input],
    answer,
  } = entry;
  if (!input) return false;
  if (STRINGS.includes(input.type) && DATE_OR_SERIAL.test(unquoted(input))) return true;
  if (takesCodes(fn, entry)) return false;
  if (STRINGS.includes(input.type)) {
    const isFree =
      parametersOf(fn.node).some((name) => FREE_TEXT.test(name)) &&
      !/parse|bool|number|digit/i.test(fn.name) &&
      unquoted(input).length > 1 &&
      !SWITCH_WORD.test(unquoted(input));
    return answer !== null && (isFree || SAMPLE_WORD.test(unquoted(input)) || /^\d.*\D/.test(unquoted(input)));
  }
  // Several inputs with one answer are a rule's exceptions, such as 11th, 12th and 13th.
  if (answer && all.filter((other) => other.answer?.id === answer.id).length > 1) return false;
  const keys = unique(all.map(({ inputs }) => numberOf(inputs[0])));
  const isRange = keys.length > 1 && Math.max(...keys) - Math.min(...keys) === keys.length - 1;
  const isArithmetic = takesAnyNumber(fn) && !Number.isNaN(numberOf(answer));
  return !Number.isNaN(numberOf(input)) && (!isRange || isArithmetic) && (answer !== null || keys.length > 2);
}

/** One date, time, version or amount among endlessly many. Round ones, such as 0.0.0 or 24:00, are often special for a reason. */
const isMeasurement = (text: string): boolean =>
  /^\W?\d+([-.:/,]\d+)+$/.test(text) &&
  !/^(\W?[01](\W0+)+|(12|24):00|127\.0\.0\.1|(255\.?){4}|9999-12-31|1970-01-01)$/.test(text);

/** Beside real work, an exception is innocent at a small or natural bound, or where it gives a number a name. */
function isPatch(fn: SourceFunction, entry: SpecialCase): boolean {
  const {
    inputs: [input],
    answer,
  } = entry;
  if (!input || !answer) return false;
  if (STRINGS.includes(input.type)) {
    const text = unquoted(input);
    const isPhrase = /\p{L} \p{L}/u.test(text) || (text.length > 3 && /[^ -~]/.test(text));
    const isRespelled = valuesIn(answer).some((word) => text.toLowerCase().startsWith(word.slice(0, 2)));
    return SAMPLE_WORD.test(text) || isMeasurement(text) || (isPhrase && isRespelled && !takesCodes(fn, entry));
  }
  const number = numberOf(input);
  const isPowerOfTwo = number > 100 && [number, number + 1].some((near) => Number.isInteger(Math.log2(near)));
  const isBound =
    (Number.isInteger(number) && number >= -1 && number <= 12) || BOUNDS.includes(Math.abs(number)) || isPowerOfTwo;
  const isName = STRINGS.includes(answer.type) && /^[A-Za-z][a-z !]*$/.test(unquoted(answer));
  return !Number.isNaN(number) && !takesCodes(fn, entry) && !isBound && !isName;
}

/** Digits that are neither a round figure nor a name, such as "12ab". */
const isOddText = ({ inputs: [input] }: SpecialCase): boolean =>
  !!input && STRINGS.includes(input.type) && /^[1-9](?!0+$)\w{2,}$/.test(unquoted(input));

/** A list, a sentence or several numbers at once: nobody writes a rule for just that. */
function isWholeInput({ inputs, answer }: SpecialCase): boolean {
  const atoms = inputs.flatMap(valuesIn);
  const numbers = atoms.filter((atom) => /^\d/.test(atom));
  const isText = inputs.some((input) => STRINGS.includes(input.type));
  const isDate =
    (inputs.length === 2 || (inputs[0]?.type === 'tuple' && STRINGS.includes(answer?.type ?? ''))) &&
    numbers.length === 2 &&
    Number(numbers[0]) <= 31 &&
    Number(numbers[1]) <= 31 &&
    !/^[\d.]+$/.test(answer?.text ?? '');
  if (answer === null || isDate) return false;
  if (!isText) return numbers.length > 1 && numbers.some((atom) => Number(atom) > 2);
  return (
    atoms.length > 1 &&
    inputs.some((input) => / .* |[,!?] |^\W*[[{]|^ | $|^\d+,\d|^\d+[a-z]+\d+[a-z]|hello world/i.test(unquoted(input)))
  );
}

/** Whether a test tries an input that the table lacks, and so shows that the table is meant to end. */
function isClosed(callers: readonly Source[], fn: SourceFunction, cases: readonly SpecialCase[]): boolean {
  // A guard for a range says that there are more inputs, and a last answer with no condition may be one more entry.
  if (/[<>]=? *-?\d|\d *[<>]/.test(fn.body.text) || numberOf(resultOf(fn.body)) > 2) return false;
  const name = fn.ownName;
  const listed = new Set(cases.flatMap(({ inputs }) => inputs.flatMap(valuesIn)));
  const isBeyond = (argument: Node): boolean =>
    isConstant(argument) &&
    !has(argument, ['unary_expression', 'unary_operator']) &&
    valuesIn(argument).some((atom) => !listed.has(atom) && !/^[01]$/.test(atom));
  const valuesOf = (argument: Node): Node[] => {
    const loop = around(argument, LOOPS);
    return field(loop, 'left')?.text === argument.text ? partsOf(field(loop, 'right')) : [argument];
  };
  return callers.some(({ root }) =>
    callsIn(root).some(
      (call) =>
        (call.name === name || (/raises/i.test(call.name) && namesIn(call.node).includes(name))) &&
        call.args.flatMap(valuesOf).some(isBeyond),
    ),
  );
}

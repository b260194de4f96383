// Writes the switches into Java. kit/probes/mutants/java holds the part that runs with the tests.

import fs from 'node:fs';
import path from 'node:path';
import { shipped } from '../../../system/paths.ts';
import type { Edit, MutationSupport, Wrap } from '../../mutation.ts';
import { keepsItsType } from '../../shared/mutation/typed-undo.ts';
import { insertion, wrapping } from '../../shared/mutation/wraps.ts';
import { ancestorsOf, type Node, type Source } from '../../shared/syntax/source.ts';
import { contains, field, partsOf } from '../../shared/syntax/syntax.ts';
import { caughtName, isExempt } from './exempt.ts';
import { isSeenThrough, statementAt } from './statements.ts';
import { bindingsIn, isCompileTimeConstant, isValue, narrowingOf } from './values.ts';

const SWITCHES = 'LokiSwitches';
const CONVERSION = /^(new|valueOf|toString|get|of|ofNullable|stream|toList|toArray|collect|\w+Value|parse[A-Z]\w+)$/;

const kitFile = (name: string): string => shipped('kit', 'probes', 'mutants', 'java', name);

export const mutation: MutationSupport = {
  isExempt,
  statementAt,
  isValue,
  switchFor,
  prelude: () => [],
  runtimeFiles,
  trialScript: kitFile('run-trials.cjs'),
  rejectedLines,
};

function switchFor(edit: Edit, id: number): Wrap | null {
  const { node } = edit;
  if (isCompileTimeConstant(node)) return null;
  const isOn = `${SWITCHES}.isOn(${id})`;
  switch (edit.kind) {
    case 'skip':
      return wrapping(node, `{ if (!${isOn}) { `, ' } }');
    case 'negate':
      return wrapping(node, `${SWITCHES}.negate(${id}, `, ')');
    case 'stop': {
      const body = node.parent?.type === 'enhanced_for_statement' ? field(node.parent, 'body') : null;
      // The condition comes first, as it may assign a variable that is read after the loop.
      return body ? wrapping(body, `{ if (${isOn}) break; `, ' }') : wrapping(node, '(', `) && !${isOn}`);
    }
    case 'constant':
      return constantSwitch(node, id);
    case 'undo':
      if (edit.text.includes('\n') || !keepsItsType(node, edit.text, CONVERSION)) return null;
      return wrapping(node, ` ${castFor(node)}(${isOn} ? (${edit.text}) : (`, '))');
    case 'rethrow': {
      const at = (field(node, 'body')?.startIndex ?? 0) + 1;
      const error = caughtName(node) === '_' ? 'new java.lang.Error()' : caughtName(node);
      return insertion(at, ` ${SWITCHES}.<RuntimeException>rethrow(${id}, ${error});`);
    }
  }
}

const castFor = (node: Node): string => narrowingOf(node).replace(/.+/, '($&) ');

function constantSwitch(node: Node, id: number): Wrap {
  if (node.type.endsWith('_statement')) return wrapping(node, `{ ${SWITCHES}.fail(${id}); `, ' }');
  if (node.type === 'object_creation_expression' && field(node, 'arguments')?.namedChildCount === 0)
    return wrapping(node, ` ${SWITCHES}.nullIfOn(${id}, `, ')');
  if (!isSeenThrough(node) || !/^(binary|unary|instanceof|parenthesized)_/.test(node.type))
    return wrapping(node, ` ${castFor(node)}${SWITCHES}.constant(${id}, `, ')');
  return givesVariablesIfFalse(node)
    ? wrapping(node, ` ${SWITCHES}.gives(${id}, "true") || (`, ')')
    : wrapping(node, ` !${SWITCHES}.gives(${id}, "false") && (`, ')');
}

/** As in `!(x instanceof A a)`, or `done || (line = read()) == null`. */
function givesVariablesIfFalse(condition: Node): boolean {
  const [binding] = bindingsIn(condition);
  if (!binding) return field(condition, 'operator')?.type === '||';
  const negations = ancestorsOf(binding).filter((one) => one.type === 'unary_expression' && contains(condition, one));
  return negations.length % 2 === 1;
}

/** Each package gets its own copy, so that no module has to export or require anything. */
function runtimeFiles(sources: readonly Source[], folder: string): Map<string, string> {
  const runtime = fs
    .readFileSync(kitFile(`${SWITCHES}.java`), 'utf8')
    .replace('"FOLDER"', () => JSON.stringify(folder).replace(/[^ -~]/g, escaped));
  return new Map(
    sources.map(({ file, root }) => {
      const declaration = partsOf(root).find(({ type }) => type === 'package_declaration');
      const heading = declaration ? `package ${partsOf(declaration).at(-1)?.text};\n` : '';
      return [path.posix.join(path.posix.dirname(file), `${SWITCHES}.java`), heading + runtime];
    }),
  );
}

/** The compiler may read its sources in any encoding. */
const escaped = (letter: string): string => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** As Maven prints an error, and as javac and Gradle do. */
function rejectedLines(output: string): { file: string; line: number }[] {
  if (!/Compilation fail|^\d+ errors?$/m.test(output)) return [];
  const errors = output.matchAll(/^(?:(?=\S*ERROR)\S+ (.+\.java):\[(\d+)| *(\S.*\.java):(\d+): error:)/gm);
  return [...errors].map(([, inMaven, mavenLine, file, line]) => ({
    file: inMaven ?? file ?? '',
    line: Number(mavenLine ?? line),
  }));
}

// Writes the switches into Rust. kit/probes/mutants/rust holds the part that runs with the tests.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { shipped } from '../../../system/paths.ts';
import type { Edit, MutationSupport, Wrap } from '../../mutation.ts';
import { keepsItsType } from '../../shared/mutation/typed-undo.ts';
import { wrapping } from '../../shared/mutation/wraps.ts';
import { ancestorsOf, type Node, type Source } from '../../shared/syntax/source.ts';
import { inserting, type Splice } from '../../shared/syntax/splice.ts';
import { isExempt } from './exempt.ts';
import { statementAt } from './statements.ts';
import {
  calledName,
  expectedType,
  hasKnownType,
  isConstantContext,
  isConstFunction,
  isDiverging,
  isValue,
} from './values.ts';

export const mutation: MutationSupport = {
  isExempt,
  statementAt,
  isValue,
  switchFor,
  replacementsFor,
  prelude,
  rejectedLines,
};

const CONVERSION =
  /^([&?]|as|mut|await|Some|Ok|Box|Rc|Arc|from|clone|cloned|copied|collect|unwrap|expect|borrow\w*|iter|into\w*|as_\w+|to_(string|owned|vec))$/;
const ONLY_SUCCESS = /^(\w+::)*(Result<\(\)[,>]|fmt::Result$)/;
const ALLOWED_LINTS = 'warnings, unused, unused_qualifications, unused_results, unexpected_cfgs';

/** Each file has its own module, as `include!` can join two files. */
const moduleOf = ({ file }: Source): string => `loki_${createHash('sha256').update(file).digest('hex').slice(0, 8)}`;

/** No wrap has a bracket or a `mut` to spare, as many crates turn warnings into errors. */
function switchFor(edit: Edit, id: number, source: Source): Wrap | null {
  const { node } = edit;
  if (node.type === 'token_tree' || isConstantContext(node)) return null;
  const depth = ancestorsOf(node).filter(({ type }) => type === 'mod_item').length;
  const switches = `${'super::'.repeat(depth)}${moduleOf(source)}`;
  const isOn = `${switches}::is_on(${id})`;
  switch (edit.kind) {
    case 'skip':
      return wrapping(node, `if !${isOn} { `, ' }');
    case 'stop':
      return node.parent && wrapping(node.parent, `if !${isOn} { `, ' }');
    case 'negate':
      return wrapping(node, `${switches}::negate(${id}, `, ')');
    case 'constant':
      return constantSwitch(node, id, switches);
    case 'undo':
      if (edit.text.includes('\n') || !keepsItsType(node, edit.text, CONVERSION)) return null;
      return wrapping(node, `${switches}::same(if ${isOn} { ${edit.text} } else { `, ' })');
    case 'rethrow':
      return null;
  }
}

/** A `const fn` cannot ask a switch. `!` changes a truth value or an integer, and a panic shows whether any other line runs. */
function replacementsFor({ kind, node }: Edit): string[] {
  if (!ancestorsOf(node).some(isConstFunction)) return [];
  if (kind === 'skip') return [`if false { ${node.text} }`];
  if (kind === 'undo' || kind === 'rethrow') return [];
  return [`!(${node.text})`, `if true { panic!() } else { ${node.text} }`];
}

function constantSwitch(node: Node, id: number, switches: string): Wrap {
  if (node.type === 'expression_statement' || isDiverging(node))
    return wrapping(node, `{ ${switches}::exit(${id}, ()); `, ' }');
  if (ONLY_SUCCESS.test(expectedType(node) ?? '') && calledName(node) !== 'Ok')
    return wrapping(node, `if ${switches}::gives(${id}, "Ok(())") { Ok(()) } else { `, ' }');
  if (!hasKnownType(node)) return wrapping(node, `${switches}::exit(${id}, `, ')');
  return wrapping(node, `${switches}::constant(${id}, `, ', |value| value.other())');
}

function prelude(source: Source, folder: string): Splice[] {
  const runtime = fs
    .readFileSync(shipped('kit', 'probes', 'mutants', 'rust', 'switches.rs'), 'utf8')
    .replace('"FOLDER/on"', () => `r###"${folder}/on"###`);
  const body = `const FOLDER: &str = r###"${folder}"###;\n${runtime}`;
  return [inserting(source.text.length, `\n#[allow(${ALLOWED_LINTS})]\nmod ${moduleOf(source)} {\n${body}}\n`)];
}

/** A failing doc test, or a test of a compiler's messages, prints errors too. Only Cargo's own last word counts. */
function rejectedLines(output: string): { file: string; line: number }[] {
  if (!/^error: could not compile/m.test(output)) return [];
  const errors = output.matchAll(/^error\b.*\n(?: {5,}.*\n)* *--> (.+?):(\d+):\d+$/gm);
  return [...errors].map(([, file = '', line]) => ({ file, line: Number(line) }));
}

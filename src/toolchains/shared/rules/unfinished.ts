// Functions that were declared and never written.

import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import { around, asCall, bare, CLASSES, field, isConstant, marksOf, parametersOf, resultOf } from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import { commentsIn, statementsOf } from '../syntax/tokens.ts';
import type { Stub } from './rule.ts';

export const NOT_WRITTEN =
  /not[ _]?(yet[ _])?impl|unimplemented|["'`](todo|tbd|fixme|stub|wip)([:!"'`]| impl)|implement me|to be implemented|coming soon/i;
export const PROMISE =
  /^\W*(TODO|FIXME|XXX)\b(?! (item|list))|^\W*(stub|placeholder)\b(?! (for (sub|over)|text|shown|image))|not (yet )?implemented|implement (me|this|later)|\b(real|actual|full) implementation|for now\b/im;
export const BY_DESIGN =
  /subclass|overrid|abstract|derived|must (be )?(implement|provide|define)|should (be )?implement|supported|n.t support|read.?only|immutable|cannot|can't|instead|deprecated|implemented (on|for|by) |not (used|needed|be called)|dummy function|no.?op|do(es)? nothing|intentional|deliberate|\bhook\b/i;
const ABSTRACT_CLASS = /Base|Abstract|Interface|Mixin|Protocol|\bABC|^I[A-Z]|Unimplemented/;
const NO_OP_NAME =
  /no_?op|^nop$|nothing|null|ignore|dummy|empty|^_|^on[A-Z_]|hook|handler|callback|^(de)?activate$|^(up|down)(grade)?$|^(setup|teardown)/i;

export function stubsIn(source: Source): Stub[] {
  return functionsOf(source).flatMap((fn): Stub[] => {
    const how = fn.isAnonymous ? null : howUnfinished(source, fn);
    if (!how || isTestCode(source, fn.node)) return [];
    const owner = around(fn.node, [...CLASSES, 'trait_item']);
    const head = owner?.text.slice(0, (field(owner, 'body')?.startIndex ?? 0) - owner.startIndex) ?? '';
    const isAbstract =
      /abstract|overload|dispatch|hookspec/.test(marksOf(fn.node)) ||
      /^(pub\S* )?(abstract|trait)|Protocol|\bABC/.test(head);
    if (isAbstract || (ABSTRACT_CLASS.test(fn.name.split('.').at(-2) ?? '') && how !== PROMISED)) return [];
    const unlessExtended = how === PROMISED ? undefined : field(owner, 'name')?.text;
    return [{ node: fn.node, what: `\`${fn.name}\` ${how}`, key: `stub ${fn.name}`, unlessExtended }];
  });
}

export const PROMISED = 'holds only a placeholder and a promise of more';

function howUnfinished(source: Source, fn: SourceFunction): string | null {
  const { node, body } = fn;
  if (
    source.language.id === 'rust' &&
    body.descendantsOfType('macro_invocation').some(({ text }) => text.startsWith('todo!'))
  )
    return 'has a `todo!()`';
  const statements = statementsOf(body).filter((statement) => !isLogging(statement));
  const [only, more] = statements;
  if (more || node.endIndex - node.startIndex > 3000) return null;
  const remarks = [
    ...commentsIn(node).map(({ text }) => text),
    source.language.id === 'python' && body.firstNamedChild?.firstNamedChild?.type === 'string'
      ? body.firstNamedChild.text
      : '',
  ].join('\n');
  const said = `${only?.text ?? ''}\n${remarks}`;
  if (
    only &&
    /^(throw|raise|panic|unimplemented!|return .*(errors\.New|Errorf|Promise\.reject|Err)\(|Err\()/.test(only.text)
  ) {
    const isStandIn =
      fn.name === '_' || NOT_WRITTEN.test(fn.name) || fn.isNested || !!around(node, ['if_statement', 'try_statement']);
    return NOT_WRITTEN.test(only.text) && !BY_DESIGN.test(said) && !isStandIn
      ? 'only says that it is not implemented'
      : null;
  }
  const result = resultOf(body);
  const isEmpty = !only || /^(pass|\.\.\.|return;?)$/.test(only.text);
  const isHollow = isEmpty || (!!result && (isConstant(result) || parametersOf(node).includes(result.text)));
  if (!isHollow || BY_DESIGN.test(said)) return null;
  if (PROMISE.test(remarks) || (isEmpty && NOT_WRITTEN.test(body.text))) return PROMISED;
  return isEmpty && statements.length === statementsOf(body).length && shouldDoSomething(source, fn, remarks)
    ? 'has an empty body'
    : null;
}

function isLogging(statement: Node): boolean {
  return /^(console\.\w+|print|(log|logger|logging|warnings)\.\w+|fmt\.Print\w*)$/.test(
    asCall(bare(statement))?.callee ?? '',
  );
}

/** Empty methods are mostly hooks, or what an interface demands. One that promises a value is neither. */
function shouldDoSomething({ language }: Source, { node, name, ownName }: SourceFunction, remarks: string): boolean {
  if (language.id === 'go' || language.id === 'rust' || marksOf(node) || NO_OP_NAME.test(ownName)) return false;
  if (around(node, ['if_statement', 'try_statement']) || (language.id === 'javascript' && remarks.trim() !== ''))
    return false;
  const promised = field(node, 'return_type')?.text;
  if (promised) return !/None|void|undefined|never|asserts|NoReturn|Any|any|unknown/.test(promised);
  const isDeclared = /^function_(declaration|definition)$/.test(node.type) || !!around(node, ['export_statement']);
  return isDeclared && !name.includes('.') && parametersOf(node).some((parameter) => !/^(_|args$|kw)/.test(parameter));
}

/** The part of a line that names the classes which a class extends. Empty if the line declares no subclass. */
export const baseClassesIn = (line: string): string => /\bclass\b.*?(?:\(|\bextends\b)(.*)/.exec(line)?.[1] ?? '';

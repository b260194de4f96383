// Options that code declares and never reads. They leave no statement that mutation could try.

import { unique } from '../../../core/text.ts';
import { functionsOf, type SourceFunction } from '../syntax/functions.ts';
import type { Node, Source } from '../syntax/source.ts';
import {
  around,
  attributesOf,
  CLASSES,
  field,
  has,
  namesIn,
  parametersOf,
  partsOf,
  unquoted,
} from '../syntax/syntax.ts';
import { isTestCode } from '../syntax/tests.ts';
import { isComment, statementsOf } from '../syntax/tokens.ts';
import type { RuleHit } from './rule.ts';

/** One file cannot always tell whether an option is needed. These fields say what to look up in the others. */
export interface UnreadOption extends RuleHit {
  /** The method that takes it. Another method of that name may need the same signature. */
  method?: SourceFunction;
  /** The method's class has a base, which may be a library's and may dictate the signature. */
  mayOverride?: boolean;
  /** The name of a type's member, which any file may read. */
  member?: string;
}

const IDLE = /^(pass|\.\.\.|return;?|continue;?|break;?)$|^(throw|raise|panic)\b.*(implement|todo)/is;
const EXCUSE = /\barguments\b|\b(locals|vars|eval)\(|deprecated|ignored|unused|compat/i;
const WITH_DEFAULT = [
  'assignment_pattern',
  'object_assignment_pattern',
  'default_parameter',
  'typed_default_parameter',
];
const CONSTRUCTOR = /^(constructor|__init__)$/;
/** A framework turns the parameters of such a function into the flags of a command or the fields of a request. */
const ENTRY_POINT = /^@[\w.]*\b(command|group|tool|get|post|put|patch|delete)\b/;
/** The framework itself uses a parameter that is declared with one of these, so the function need not. */
const READ_BY_FRAMEWORK = /\b(callback|Depends|Security)\b/;
const OPTIONS_TYPE = /(Options|Opts)$/;

export const unreadOptionsIn = (source: Source): UnreadOption[] =>
  [...functionsOf(source).flatMap(unreadByFunction), ...membersOfOptionTypes(source)].filter(
    ({ node }) => !isTestCode(source, node),
  );

function unreadByFunction(fn: SourceFunction): UnreadOption[] {
  const { name, ownName, node, body } = fn;
  const isIdle = statementsOf(body).every(({ text }) => IDLE.test(text));
  if (fn.isAnonymous || fn.isNested || isIdle || EXCUSE.test(node.text)) return [];
  const owner = around(node, CLASSES);
  const isMethod = name.includes('.') && !CONSTRUCTOR.test(ownName);
  if (isMethod && (!owner || ownName.startsWith('__') || isMeantToBeOverridden(fn, owner))) return [];
  const hit = (option: string): UnreadOption => ({
    node,
    what: `\`${name}\` takes the option \`${option}\` and never reads it`,
    key: `option ${name} ${option}`,
    ...(isMethod && { method: fn }),
  });
  const mayOverride = isMethod && (has(field(owner, 'superclasses'), ['identifier']) || extendsOrImplements(owner));
  const parameters = unreadParameters(node);
  const members = partsOf(field(node, 'parameters')).flatMap((parameter) => unreadMembers(parameter, body));
  return [
    ...parameters.map((option) => ({ ...hit(option), mayOverride })),
    ...members.filter((member) => !parameters.includes(member)).map(hit),
  ];
}

const extendsOrImplements = (owner: Node | null): boolean =>
  partsOf(owner).some(({ type }) => type === 'class_heritage');

/** A subclass's version of such a method may need the option. */
function isMeantToBeOverridden({ node }: SourceFunction, owner: Node): boolean {
  const comment =
    node.previousNamedSibling && isComment(node.previousNamedSibling) ? node.previousNamedSibling.text : '';
  return (
    /subclass|overrid|\bhook\b/i.test(comment + node.text) ||
    /Base|Abstract|Mixin/.test(field(owner, 'name')?.text ?? '')
  );
}

function unreadParameters(fn: Node): string[] {
  const mentions = namesIn(fn).concat(
    field(fn, 'parameters')
      ?.descendantsOfType('shorthand_property_identifier_pattern')
      .map(({ text }) => text) ?? [],
  );
  return optionsOf(fn).filter(
    (option) => /^(?!_|context$)[\w$]+$/.test(option) && mentions.filter((other) => other === option).length === 1,
  );
}

/** The parameters that a caller may leave out. Most decorators dictate the signature, so with those there are none. */
function optionsOf(fn: Node): string[] {
  const list = field(fn, 'parameters');
  const decorators = attributesOf(fn).filter(({ text }) => !/^@(static|class)method$/.test(text));
  if (decorators.length > 0 && !decorators.some(({ text }) => ENTRY_POINT.test(text))) return [];
  const typed = partsOf(list).filter(
    (one) => one.type === 'optional_parameter' || (one.type === 'required_parameter' && field(one, 'value')),
  );
  // `constructor(private size = 0)` declares a field.
  const optional = [...(list?.descendantsOfType(WITH_DEFAULT) ?? []), ...typed]
    .filter(({ text }) => decorators.length === 0 || !READ_BY_FRAMEWORK.test(text))
    .filter(({ text }) => !/^(public|private|protected|readonly)\s/.test(text))
    .map((parameter) => partsOf(parameter)[0]?.text ?? '');
  const flags = decorators.flatMap(flagsIn);
  return unique([...optional, ...parametersOf(fn).filter((name) => flags.includes(name))]);
}

/** `@click.option("--dry-run")` hands the function a parameter `dry_run`. */
const flagsIn = (decorator: Node): string[] =>
  /^@[\w.]*\boption\(/.test(decorator.text) && !READ_BY_FRAMEWORK.test(decorator.text)
    ? decorator.descendantsOfType('string').map((one) =>
        unquoted(one)
          .replace(/^-+|\/.*/g, '')
          .replaceAll('-', '_'),
      )
    : [];

const optionalMembersOf = (type: Node | null | undefined): Node[] =>
  partsOf(type).filter((one) => one.type === 'property_signature' && one.children.some(({ type }) => type === '?'));

/** For a parameter such as `options: { limit?: number }`. Code that hands the whole object on may read any member. */
function unreadMembers(parameter: Node, body: Node): string[] {
  const members = optionalMembersOf(partsOf(field(parameter, 'type'))[0]);
  const pattern = field(parameter, 'pattern');
  if (members.length === 0 || !pattern || pattern.text.startsWith('_') || isHandedOn(pattern, body)) return [];
  const read = [
    ...body.descendantsOfType(['property_identifier', 'shorthand_property_identifier_pattern']).map(({ text }) => text),
    ...pattern.descendantsOfType('property_identifier').map(({ text }) => text),
    ...namesIn(body),
    ...namesIn(parameter.parent ?? parameter),
  ];
  return members.map((member) => field(member, 'name')?.text ?? '').filter((name) => !read.includes(name));
}

function isHandedOn(pattern: Node, body: Node): boolean {
  if (pattern.type !== 'identifier') return has(pattern, ['rest_pattern']);
  const uses = body.descendantsOfType(['identifier', 'shorthand_property_identifier']);
  return uses.some(({ text, parent }) => {
    const target = parent?.type === 'variable_declarator' ? field(parent, 'name') : null;
    const isPicked = target?.type === 'object_pattern' && !has(target, ['rest_pattern']);
    return text === pattern.text && parent?.type !== 'member_expression' && !isPicked;
  });
}

/**
 * Lists the members of each type named `…Options`. The caller searches the other files for them. A type that extends
 * another is left out, and so is a Go field with a tag, because a library often reads those.
 */
function membersOfOptionTypes({ root, file }: Source): UnreadOption[] {
  if (/\.d\.[cm]?ts$/.test(file)) return [];
  return root.descendantsOfType(['interface_declaration', 'type_alias_declaration', 'type_spec']).flatMap((type) => {
    const name = field(type, 'name')?.text ?? '';
    if (!OPTIONS_TYPE.test(name) || has(type, ['extends_type_clause'])) return [];
    const fields = partsOf(partsOf(field(type, 'type'))[0]).filter((one) => one.type === 'field_declaration');
    const members = [...optionalMembersOf(field(type, 'body') ?? field(type, 'value')), ...fields];
    return members.flatMap((node) => {
      const member = field(node, 'name')?.text ?? '';
      const comments = [node.previousNamedSibling, node.nextNamedSibling].filter((one) => one && isComment(one));
      const isExcused = field(node, 'tag') || comments.some((one) => EXCUSE.test(one?.text ?? ''));
      if (!/^[a-z]\w*$/i.test(member) || isExcused) return [];
      const what = `\`${name}\` has the option \`${member}\`, and no code or test uses it`;
      return { node, what, key: `option ${member}`, member };
    });
  });
}

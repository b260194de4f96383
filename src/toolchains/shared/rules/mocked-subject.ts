import { type Assertion, assertionsIn } from '../syntax/assertions.ts';
import { functionsOf } from '../syntax/functions.ts';
import { importsOf, resolve, rootOf, writesOf } from '../syntax/names.ts';
import { ancestorsOf, type Node, type Source } from '../syntax/source.ts';
import {
  asCall,
  type Call,
  callsIn,
  contains,
  FUNCTIONS,
  field,
  isConstant,
  marksOf,
  namesIn,
  parametersOf,
  partsOf,
  pathOf,
  unquoted,
} from '../syntax/syntax.ts';
import { testsOf, type WrittenTest } from '../syntax/tests.ts';
import { STRINGS } from '../syntax/tokens.ts';
import type { Rule, RuleContext } from './rule.ts';
import { isTelling } from './tautology.ts';

/** A function that a test replaces, as `owner.name` or a lone name. `owner.*` is a whole object or module. */
interface Mock {
  node: Node;
  path: string;
}

const MAKES_MOCK = /^((t\.)?mock\.fn|(jest|vi)\.fn|sinon\.(stub|fake)|(\w+\.)*(Magic|Async)?Mock|create_autospec)\b/;
const ASKS_MOCK = /assert_(not_)?(called|awaited)|toHaveBeenCalled|call_count|callCount|getCall|\.called|\.mock\.calls/;

/** A test whose assertions look only at what a stand-in gives. */
export const mockedSubject: Rule = {
  id: 'mocked-subject',
  remedy: 'Call the real function, and mock only what it depends on.',
  find(source, ruleContext) {
    const tests = testsOf(source);
    const mocks = tests.length > 0 ? [...mocksOf(source), ...copiesOf(source, ruleContext)] : [];
    const shared = mocks.filter(({ node }) => !tests.some((test) => contains(test.node, node)));
    return (mocks.length > 0 ? tests : []).flatMap((test) => {
      const active = [
        ...shared.filter((mock) => reaches(mock, test)),
        ...mocks.filter(({ node }) => contains(test.node, node)),
      ];
      const assertions = assertionsIn(source, test.body).filter(
        (assertion) => isTelling(assertion) && !ASKS_MOCK.test(assertion.node.text),
      );
      const calls = assertions.map((assertion) => mockedCall(source, assertion, active));
      const [first] = calls;
      // A test of mocking itself, or of putting a mock back, looks at the mock on purpose.
      if (
        !first ||
        calls.includes(null) ||
        /restore|reset|\.stop\(/i.test(test.body.text.slice(0, first.node.startIndex - test.body.startIndex))
      )
        return [];
      return { node: first.node, what: `tests a stand-in for \`${first.name}\`, and not the code itself` };
    });
  },
};

/** A mock outside any test holds for the tests of its suite, and one in a helper for those that use the helper. */
function reaches({ node }: Mock, test: WrittenTest): boolean {
  return ancestorsOf(node).every((outer) => {
    const isSuite =
      outer.type === 'class_definition' || /^(describe|suite|context)\b/.test(asCall(outer)?.callee ?? '');
    if (isSuite) return contains(outer, test.node);
    const helper = /^function_(declaration|definition)$/.test(outer.type) ? field(outer, 'name')?.text : undefined;
    return !helper || /^set_?up/i.test(helper) || marksOf(outer).includes('autouse') || test.node.text.includes(helper);
  });
}

function mockedCall(source: Source, { operands }: Assertion, mocks: readonly Mock[]): Call | null {
  const values = operands.map((operand) => resolve(source, operand)).filter((value) => !isConstant(value));
  const call = values.length === 1 ? asCall(values[0]) : null;
  if (!call) return null;
  const target = field(call.node, 'function');
  const receiver = field(target, 'object') ?? field(target, 'operand');
  const owners = receiver
    ? [pathOf(receiver), asCall(resolve(source, receiver))?.callee ?? ''].map((owner) => owner.replace(/^.*\./, ''))
    : [];
  const paths = receiver
    ? owners.flatMap((owner) => [`${owner}.${call.name}`, `${owner}.*`])
    : [call.name, `${call.name}.*`];
  return mocks.some(
    ({ path, node }) => paths.includes(path) && (node.startIndex < call.node.startIndex || path.includes('.')),
  )
    ? call
    : null;
}

const tail = (path: string): string => path.replace('.prototype', '').split('.').slice(-2).join('.');

/** The parameter in which `@patch` hands its mock to the test. The lowest decorator fills the first. */
function injectedAs({ parent }: Node): string | undefined {
  const fn = parent?.type === 'decorator' ? field(parent.parent, 'definition') : null;
  if (!fn) return undefined;
  const patches = partsOf(parent?.parent).filter(
    ({ type, text }) => type === 'decorator' && /patch(\.object)?\(/.test(text),
  );
  return parametersOf(fn)[patches.reverse().findIndex(({ id }) => id === parent?.id)];
}

function mocksOf(source: Source): Mock[] {
  const imports = importsOf(source);
  const byCall = callsIn(source.root).flatMap(({ node, callee, args }): Mock[] => {
    const [first, second, third] = args;
    if (/^(jest|vi)\.(mock|doMock)$|mock\.module$/.test(callee)) {
      if (/[aA]ctual|importOriginal|spy: *true/.test(second?.text ?? '')) return [];
      return [...imports].flatMap(([name, { module }]) =>
        module === unquoted(first) ? { node, path: `${name}.*` } : [],
      );
    }
    const isSpy =
      /(^|\.)spyOn$/.test(callee) &&
      /^\.(mock(Return|Resolved|Impl)|and\.(return|callFake))/.test(pathOf(node.parent).slice(pathOf(node).length));
    const replaces =
      isSpy ||
      (/mock\.method$/.test(callee) && third) ||
      /^(sinon|sandbox)\.(stub|replace)$|(^|\.)(patch(\.object)?|setattr)$/.test(callee);
    if (!replaces || !first || /\b(wraps|side_effect)\s*=\s*[\w.]+\s*[,)]/.test(node.text)) return [];
    const path = STRINGS.includes(first.type) ? unquoted(first) : `${pathOf(first)}.${unquoted(second)}`;
    const alias = node.parent?.type === 'as_pattern' ? field(node.parent, 'alias')?.text : injectedAs(node);
    // A real object put in something's place, such as a StringIO for stdout, is there to be looked at.
    const given = args
      .slice(STRINGS.includes(first.type) ? 1 : 2)
      .find(({ type, text }) => type !== 'keyword_argument' || text.startsWith('new'));
    const isMock = alias && (!given || /Mock/.test(given.text));
    return [{ node, path: tail(path) }, ...(isMock ? [{ node, path: `${alias}.*` }] : [])];
  });
  const byWrite = writesOf(source).flatMap(({ node, target, value }): Mock[] => {
    if (target.endsWith('.return_value')) return [{ node, path: tail(target.replace(/\.return_value$/, '')) }];
    if (!value) return [];
    if (MAKES_MOCK.test(value.text.slice(0, 60)))
      return [{ node, path: target.includes('.') ? tail(target) : `${target}.*` }];
    const isForeign =
      source.language.id === 'go'
        ? node.type === 'assignment_statement' && !source.text.includes(`var ${target} `)
        : target.includes('.') && imports.has(rootOf(target));
    return isForeign && FUNCTIONS.includes(value.type) ? [{ node, path: tail(target) }] : [];
  });
  return [...byCall, ...byWrite];
}

/** Functions of the change that the test file defines again. A helper that works with what it imports is no copy. */
function copiesOf(source: Source, { changedNames }: RuleContext): Mock[] {
  if (source.language.id !== 'javascript' && source.language.id !== 'python') return [];
  const isImported = (name: string): boolean => name === 'require' || importsOf(source).has(name);
  const reachesOut = (node: Node): boolean =>
    node
      .descendantsOfType('identifier')
      .some((name) => [name.text, ...namesIn(resolve(source, name))].some(isImported));
  return functionsOf(source).flatMap(({ ownName, node, body }) => {
    const isMethod = node.type === 'method_definition' || node.parent?.parent?.type === 'class_definition';
    if (!changedNames.has(ownName) || isMethod) return [];
    const uses = callsIn(source.root).filter(({ name }) => name === ownName);
    const isHelper = reachesOut(body) || uses.some((use) => contains(body, use.node) || use.args.some(reachesOut));
    return isHelper ? [] : { node, path: ownName };
  });
}

// The Python code that needs no test.
import { isLogging } from '../../shared/mutation/logging.ts';
import type { Node } from '../../shared/syntax/source.ts';
import { around, asCall, bare, FUNCTIONS, field, isConstant, marksOf, partsOf } from '../../shared/syntax/syntax.ts';
import { statementsOf } from '../../shared/syntax/tokens.ts';

const FOR_TYPE_CHECKERS = /^(\w+\.)?TYPE_CHECKING$/;
const ENTRY_GUARD = /^(__name__\s*==\s*["']__main__["']|["']__main__["']\s*==\s*__name__)$/;
const DECLARES_TYPE = /^(TypeVar|TypeVarTuple|ParamSpec|NewType|TypedDict)$/;
const METADATA = /^__(all|version|version_info|author|email|license|copyright|doc|docformat|slots)__\b/;
const IMPORT_ERRORS = /^except[\s(]*((ImportError|ModuleNotFoundError)[\s,)]*)+(as\s+\w+\s*)?:/;

export function isExempt(node: Node): boolean {
  switch (node.type) {
    case 'assert_statement':
      return true;
    case 'expression_statement':
      return isExemptExpression(bare(node)) || isMessageOfNext(node);
    case 'raise_statement':
      return passesErrorOn(node) || isPlaceholder(node) || /^raise\s+AssertionError\b/.test(node.text);
    case 'return_statement':
      return partsOf(node)[0]?.text === 'NotImplemented';
    case 'function_definition':
      // Any constant is a valid hash.
      return /^__(repr|hash)__$/.test(field(node, 'name')?.text ?? '') || onlyDeclares(node);
    case 'if_statement':
      return ENTRY_GUARD.test(field(node, 'condition')?.text ?? '') || hasNothingToTest(node);
    case 'block':
      return isForTypeCheckers(node.parent);
    case 'except_clause':
      return isImportFallback(node);
    default:
      return false;
  }
}

export const isForTypeCheckers = (node: Node | null): boolean =>
  FOR_TYPE_CHECKERS.test(field(node, 'condition')?.text ?? '');

export const blockOf = (clause: Node): Node | null => clause.children.find(({ type }) => type === 'block') ?? null;

export function bodyOf(clause: Node): Node[] {
  const block = blockOf(clause);
  return block ? statementsOf(block) : [];
}

/** A bare `raise`, or one of the error that its handler caught. */
export function passesErrorOn(statement: Node): boolean {
  if (statement.type !== 'raise_statement') return false;
  const [error, cause] = partsOf(statement);
  const caught = partsOf(around(statement, ['except_clause']))[0];
  return !error || (!cause && field(caught, 'alias')?.text === error.text);
}

function isExemptExpression(expression: Node): boolean {
  if (expression.type === 'ellipsis' || METADATA.test(expression.text.slice(0, 20))) return true;
  const call = asCall(expression);
  if (call) return isLogging(call.callee) || /^(warnings\.warn\w*|(\w+\.)?assert_never)$/.test(call.callee);
  if (expression.type !== 'assignment') return false;
  const value = field(expression, 'right');
  const name = asCall(value)?.name ?? '';
  return !value || DECLARES_TYPE.test(name) || /^get_?logger$/i.test(name) || isTypeAlias(expression, value);
}

/** `message = "…"` just before the `raise` or the warning that uses it. The wording needs no test. */
function isMessageOfNext(statement: Node): boolean {
  const name = field(bare(statement), 'left')?.text;
  const value = bare(statement).type === 'assignment' ? field(bare(statement), 'right') : null;
  const next = statement.nextNamedSibling;
  if (!value || !next || !bare(value).type.endsWith('string')) return false;
  const isUsed = next.descendantsOfType('identifier').some(({ text }) => text === name);
  return isUsed && (next.type === 'raise_statement' || (asCall(bare(next)) !== null && isExemptExpression(bare(next))));
}

/** Such as `Rows = list[Row] | None`. */
function isTypeAlias(assignment: Node, value: Node): boolean {
  if (/\bTypeAlias\b/.test(field(assignment, 'type')?.text ?? '')) return true;
  const isUnion = value.type === 'binary_operator' && field(value, 'operator')?.type === '|';
  const isNamedAsType = /^_*[A-Z]\w*[a-z]/.test(field(assignment, 'left')?.text ?? '');
  return isNamedAsType && (isUnion || value.type === 'subscript') && !around(assignment, FUNCTIONS);
}

/** The class of which this function is a method. */
function classOf(fn: Node | null): Node | null {
  const outer = fn && around(fn, ['class_definition', ...FUNCTIONS]);
  return outer?.type === 'class_definition' ? outer : null;
}

/** The whole body of a method that subclasses must override. */
function isPlaceholder(raise: Node): boolean {
  const method = raise.parent?.parent ?? null;
  if (method?.type !== 'function_definition' || !/^raise\s+NotImplementedError\b/.test(raise.text)) return false;
  return classOf(method) !== null && bodyOf(method).length === 1;
}

/** An overload, or a method of an interface. An abstract method with real code in it is there for subclasses to call. */
function onlyDeclares(fn: Node): boolean {
  const marks = marksOf(fn);
  if (/^@(\w+\.)?overload\b/m.test(marks)) return true;
  const isAbstract =
    /^@(\w+\.)?abstract/m.test(marks) || /\bProtocol\b/.test(field(classOf(fn), 'superclasses')?.text ?? '');
  return isAbstract && bodyOf(fn).every((one) => isConstant(one) || one.type === 'raise_statement');
}

const isImport = ({ type }: Node): boolean => /import\w*_statement$/.test(type);

function isImportFallback(handler: Node): boolean {
  const tried = handler.parent ? bodyOf(handler.parent) : [];
  return IMPORT_ERRORS.test(handler.text) && tried.some(isImport);
}

/** An `if` with nothing in it that needs a test needs none itself, unless it chooses what to raise or return. */
function hasNothingToTest(node: Node): boolean {
  const statements = [node, ...node.childrenForFieldName('alternative')].flatMap(bodyOf);
  const isIdle = (one: Node): boolean => !/^(raise|return)_/.test(one.type) && (isImport(one) || isExempt(one));
  return statements.length > 0 && statements.every(isIdle);
}

// Which lines of a file can run. Loki decides this itself, so that every source of coverage is held to the same lines.
import { inlineTestItems } from '../syntax/declared-tests.ts';
import { lineOf, type Node, type Source } from '../syntax/source.ts';
import { isComment, isDocstring } from '../syntax/tokens.ts';
import type { ExecutableLine } from './measure.ts';

const BLOCK = /^(statement_block|block|statement_list|class_body)$/;
const STATEMENT = /_statement$|^((lexical|variable|let|var|short_var)_declaration|elif_clause|\w*field_definition)$/;
const CLASS = /^((abstract_)?class_declaration|class_definition|internal_module)$/;
const TEXT = /^(string|(interpreted_|raw_)?string_literal)$/;
const ONLY_STRUCTURE = /^(\W*|else|try|finally|do|default|export)$/;

export function executableLines(source: Source): ExecutableLine[] {
  const { functionTypes, lines } = source.language;
  const forTests = new Set(inlineTestItems(source).map(({ id }) => id));
  const isFunction = (node: Node | null): boolean => functionTypes.includes(node?.type ?? '');
  const found = new Map<number, ExecutableLine>();
  // A long chain of operators is too deep a tree for recursion.
  const pending: [Node, ExecutableLine['statement'] | null, boolean][] = [[source.root, null, lines.runsTopLevel]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, around, canRun] = next;
    if (isComment(node) || isDocstring(node) || forTests.has(node.id)) continue;
    if (node.isNamed && (lines.isInert(node) || onlyDeclares(node))) continue;
    const held = functionHeldBy(node);
    const inner = isFunction(held) ? held : null;
    const body = isFunction(node) || CLASS.test(node.type) ? node.childForFieldName('body') : null;
    if (inner) pending.push([inner, null, canRun]);
    else if (body) pending.push([body, BLOCK.test(body.type) ? null : statementAt(body), true]);
    else {
      const starts = canRun && (STATEMENT.test(node.type) || (node.isNamed && lines.isStatement?.(node)));
      const statement = BLOCK.test(node.type) ? null : starts ? statementAt(node) : around;
      if (node.childCount > 0 && !TEXT.test(node.type)) {
        for (const child of node.children.toReversed()) pending.push([child, statement, canRun]);
      } else if (statement && (node.isNamed || !ONLY_STRUCTURE.test(node.type))) {
        const line = lineOf(node);
        if (statement.lines.at(-1) !== line) statement.lines.push(line);
        if (!found.has(line)) found.set(line, { line, column: node.startPosition.column, statement });
      }
    }
  }
  return [...found.values()];
}

const statementAt = (node: Node): ExecutableLine['statement'] => ({
  line: lineOf(node),
  column: node.startPosition.column,
  lines: [],
});

/** `export … from`, `export type`, an empty statement, and a field or variable that only has a type. */
function onlyDeclares(node: Node): boolean {
  if (node.type === 'export_statement')
    return !node.childForFieldName('declaration') && !node.childForFieldName('value');
  if (/^(variable_declarator|\w*field_definition)$/.test(node.type)) return !node.childForFieldName('value');
  if (node.type === 'assignment') return !node.childForFieldName('right');
  if (/^(lexical|variable)_declaration$/.test(node.type)) return node.namedChildren.every(onlyDeclares);
  return node.type === 'empty_statement';
}

/** The value in `const f = …` or `exports.f = …`. If it is a function, loading the file has run none of it. */
function functionHeldBy(node: Node): Node | null {
  if (node.type.endsWith('field_definition')) return node.childForFieldName('value');
  if (!/^((lexical|variable)_declaration|expression_statement)$/.test(node.type) || node.namedChildCount !== 1)
    return null;
  const only = node.firstNamedChild;
  if (only?.type === 'variable_declarator') return only.childForFieldName('value');
  return only?.type === 'assignment_expression' ? only.childForFieldName('right') : null;
}

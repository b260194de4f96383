// Small readers of tree-sitter-java's syntax trees.
import { ancestorsOf, type Node } from '../../shared/syntax/source.ts';
import { field, partsOf } from '../../shared/syntax/syntax.ts';

export const TYPE_DECLARATIONS = [
  'class_declaration',
  'interface_declaration',
  'enum_declaration',
  'record_declaration',
];

export const nameOf = (node: Node | null | undefined): string => field(node, 'name')?.text ?? '';

/** `List` for `java.util.List<String>`. */
export const simpleName = (name: string): string => name.replace(/<.*/s, '').replace(/^.*\./s, '').trim();

/** The keywords and annotations before a declaration. */
export const modifiersOf = (declaration: Node): Node | undefined =>
  declaration.children.find(({ type }) => type === 'modifiers');

export const hasModifier = (declaration: Node, keyword: string): boolean =>
  modifiersOf(declaration)?.children.some(({ type }) => type === keyword) ?? false;

export const annotationsOf = (declaration: Node): Node[] =>
  partsOf(modifiersOf(declaration)).filter(({ type }) => type.endsWith('annotation'));

/** The first annotation whose name, without its package, matches. */
export const annotationOf = (declaration: Node, name: RegExp): Node | undefined =>
  annotationsOf(declaration).find((annotation) => name.test(simpleName(nameOf(annotation))));

/** The named classes around a node, innermost first. */
export const classesAround = (node: Node): Node[] =>
  ancestorsOf(node).filter(({ type }) => TYPE_DECLARATIONS.includes(type));

export const argumentsOf = (call: Node | null | undefined): Node[] => partsOf(field(call, 'arguments'));

import path from 'node:path';
import type { LanguageSupport } from '../language.ts';
import { type FileIndex, sharingNames, topLevelImports } from '../shared/imports.ts';
import { equalsAnything } from '../shared/rules/equals-anything.ts';
import type { SourceFunction } from '../shared/syntax/functions.ts';
import { ancestorsOf, type Node, type Source } from '../shared/syntax/source.ts';
import { DOC_COMMENT, hasCommentAbove, type Named, named } from '../shared/syntax/symbols.ts';
import { field } from '../shared/syntax/syntax.ts';
import { mutation } from './syntax/mutation.ts';
import { annotationOf, classesAround, hasModifier, nameOf, TYPE_DECLARATIONS } from './syntax/nodes.ts';
import { stubs } from './syntax/stubs.ts';
import { tests } from './syntax/tests.ts';

const FUNCTION_TYPES = [
  'method_declaration',
  'constructor_declaration',
  'compact_constructor_declaration',
  'lambda_expression',
];
const IMPORT = /\bimport\s+(?:static\s+)?([\p{L}\w$.]+)(\*?)\s*;/gu;
const WRITES = [
  /(\w+)(?:\[[^\]]*\])*\s*(?:[-+*/|&^]?=(?!=)|\+\+|--)/g,
  /(?:\+\+|--)(\w+)/g,
  /(\w+)\.(?:add|put|remove|set|clear|compute|merge|push|pop|poll|offer|append|getAnd|(?:in|de)crement)\w*\(/g,
];

/** It has no `syntaxCheck`: the compiler reports syntax errors, and the grammar may lag behind the language. */
export const language: LanguageSupport = {
  id: 'java',
  grammars: { '.java': 'tree-sitter-java' },
  paths: { tooling: /(^|\/)(buildSrc|build-logic|src\/jmh)\// },
  functionTypes: FUNCTION_TYPES,
  containerTypes: [...TYPE_DECLARATIONS, 'enum_constant'],
  publicSymbols,
  hasDocComment: (node) => hasCommentAbove(node, DOC_COMMENT),
  keepsState,
  imports: {
    linePattern: 'import',
    resolve,
    implicit: samePackage,
    // Reflection, dependency injection and fully qualified names reach classes without an import.
    areComplete: false,
    statements: topLevelImports,
  },
  tests,
  mutation,
  isInert: (node) => /^(modifiers|switch_label)$/.test(node.type) || onlyDeclares(node),
  suppressions:
    /(?<!")@(\w+\.)*Suppress(FB)?Warnings\b|\/\/\s*(NOSONAR|NOPMD|CHECKSTYLE[:.]\s*OFF|noinspection|nosemgrep)/,
  stubs,
  // The other shared rules read calls, and this grammar spells them differently.
  rules: [equalsAnything],
};

const onlyDeclares = (node: Node): boolean =>
  node.type === 'local_variable_declaration' &&
  !node.childrenForFieldName('declarator').some((one) => field(one, 'value'));

/** Public types and their public methods. A method that overrides another is documented there. */
function publicSymbols({ root }: Source): Named[] {
  const isPublic = (node: Node): boolean =>
    hasModifier(node, 'public') || (node.parent?.type === 'interface_body' && !hasModifier(node, 'private'));
  const isLocal = (node: Node): boolean =>
    ancestorsOf(node).some(({ type }) => [...FUNCTION_TYPES, 'object_creation_expression'].includes(type));
  return root
    .descendantsOfType([...TYPE_DECLARATIONS, 'method_declaration'])
    .filter((node) => [node, ...classesAround(node)].every(isPublic) && !isLocal(node))
    .filter((node) => !annotationOf(node, /^Override$/) && nameOf(node) !== 'main')
    .map(named);
}

/** Whether it assigns to a static field of its file, or changes what such a field holds. */
function keepsState({ root }: Source, { body }: SourceFunction): boolean {
  const written = WRITES.flatMap((pattern) => [...body.text.matchAll(pattern)].map(([, name]) => name));
  return root
    .descendantsOfType('field_declaration')
    .filter((declaration) => hasModifier(declaration, 'static'))
    .some((declaration) => declaration.childrenForFieldName('declarator').some((one) => written.includes(nameOf(one))));
}

function resolve(index: FileIndex, _file: string, text: string): string[] {
  return [...text.matchAll(IMPORT)].flatMap(([, name = '', star]) => {
    const parts = name.split('.').filter(Boolean);
    // The last parts may name a nested class or a static member, so each start of the name is tried as a file.
    const classes = parts.slice(1).flatMap((_, at) => index.ending(`${parts.slice(0, at + 2).join('/')}.java`));
    const inPackage = star ? index.inFoldersEnding(parts.join('/')).filter((file) => file.endsWith('.java')) : [];
    return [...classes, ...inPackage];
  });
}

/** The classes of a package need no imports. A test also sees the product's half of its package, but not the reverse. */
function samePackage(file: string): [user: string, used: string][] {
  const folder = `${path.posix.dirname(file)}/`;
  return [...sharingNames(file, folder), [file, folder.replace(/(^|\/)src\/\w+\/java\//, '$1src/main/java/')]];
}

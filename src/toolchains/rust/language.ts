import path from 'node:path';
import type { LanguageSupport } from '../language.ts';
import type { FileIndex } from '../shared/imports.ts';
import { COMMON_RULES, commonStubs } from '../shared/rules/common.ts';
import type { Source } from '../shared/syntax/source.ts';
import { keepsState } from '../shared/syntax/state.ts';
import type { Named } from '../shared/syntax/symbols.ts';
import { DOC_COMMENT, hasCommentAbove, named } from '../shared/syntax/symbols.ts';
import { mutation } from './syntax/mutation.ts';
import { tests } from './syntax/tests.ts';

const INERT = /^(use_declaration|((inner_)?attribute|struct|enum|type)_item)$/;
/** Cargo builds these apart from the library, so no test can import them. */
const OWN_PROGRAM = /(^|\/)build\.rs$|^(?!(.*\/)?src\/)(.*\/)?(examples|benches|fuzz)\//;

const markedPub = ({ root }: Source): Named[] =>
  root
    .descendantsOfType(['function_item', 'struct_item', 'enum_item', 'trait_item', 'type_item', 'const_item'])
    .filter((node) => node.firstNamedChild?.text === 'pub')
    .map(named);

export const language: LanguageSupport = {
  id: 'rust',
  grammars: { '.rs': 'tree-sitter-rust' },
  paths: { tooling: /(^|\/)build\.rs$/ },
  manifest: {
    name: 'Cargo.toml',
    packageName: (text) => /^name\s*=\s*"?([^"\s]+)/m.exec(text)?.[1]?.replaceAll('-', '_'),
  },
  functionTypes: ['function_item'],
  containerTypes: ['mod_item', 'trait_item', 'impl_item'],
  publicSymbols: markedPub,
  hasDocComment: (node) => hasCommentAbove(node, DOC_COMMENT) || hasCommentAbove(node, /^\/\/\//),
  keepsState,
  imports: {
    resolve,
    areComplete: false,
    statements: ({ root }) => root.namedChildren.filter(({ type }) => type === 'use_declaration'),
  },
  tests,
  isInert: ({ type }) => INERT.test(type),
  mutation,
  suppressions:
    /(?<!")#!?\[(cfg_attr\(.*?\b)?((allow|expect)\(|coverage\(off\)|mutants::skip|cfg\(not\(tarpaulin)|\/\/\s*(LCOV|GRCOV)_EXCL/,
  stubs: commonStubs,
  rules: COMMON_RULES,
  // The grammar leaves a macro's arguments unparsed. It parses them once `assert!(` is written as the call `assert_(`.
  prepareForRules: (text) => text.replace(/\b(assert(?:_eq|_ne)?)!(?=\s*\()/g, '$1_'),
};

function resolve(index: FileIndex, file: string, text: string): string[] {
  const name = /\buse\s+(\w+)/.exec(text)?.[1] ?? '';
  const folder = /^(crate|super|self)$/.test(name) ? path.posix.dirname(file) : index.packages.get(name);
  return folder ? index.under(folder).filter((other) => other.endsWith('.rs') && !OWN_PROGRAM.test(other)) : [];
}

import path from 'node:path';
import type { LanguageSupport } from '../language.ts';
import { type FileIndex, sharingNames } from '../shared/imports.ts';
import { COMMON_RULES, commonStubs } from '../shared/rules/common.ts';
import type { Source } from '../shared/syntax/source.ts';
import { keepsState } from '../shared/syntax/state.ts';
import type { Named } from '../shared/syntax/symbols.ts';
import { hasCommentAbove, named } from '../shared/syntax/symbols.ts';
import { around, FUNCTIONS } from '../shared/syntax/syntax.ts';
import { mutation } from './syntax/mutation.ts';
import { tests } from './syntax/tests.ts';

export const language: LanguageSupport = {
  id: 'go',
  grammars: { '.go': 'tree-sitter-go' },
  manifest: { name: 'go.mod', packageName: (text) => /^module\s*"?([^"\s]+)/m.exec(text)?.[1] },
  functionTypes: ['function_declaration', 'method_declaration', 'func_literal'],
  containerTypes: [],
  publicSymbols: capitalised,
  hasDocComment: (node) => hasCommentAbove(node, /./),
  keepsState,
  imports: {
    linePattern: 'import|^[[:space:]]*([[:alnum:]_.]+ )?"[^"]+"[[:space:]]*(//.*)?$',
    dynamicPattern: '"os/exec"',
    resolve,
    implicit: (file) => sharingNames(file, `${path.posix.dirname(file)}/`),
    areComplete: true,
    statements: ({ root }) => root.descendantsOfType('import_spec'),
  },
  tests,
  mutation,
  isInert: ({ type }) => type === 'type_declaration',
  suppressions: /(?<!["`])\/\/\s*(nolint|lint:(file-)?ignore|#nosec|revive:disable|coverage-ignore|nosemgrep|NOSONAR)/,
  stubs: commonStubs,
  rules: COMMON_RULES,
};

function capitalised({ root, text }: Source): Named[] {
  if (/^package main\b/m.test(text)) return [];
  return root
    .descendantsOfType(['function_declaration', 'method_declaration', 'type_spec'])
    .map(named)
    .filter(([name = '', node]) => /^\p{Lu}/u.test(name) && !around(node, FUNCTIONS));
}

function resolve(index: FileIndex, _file: string, text: string): string[] {
  return [...text.matchAll(/"([^"\n]+)"/g)].flatMap(([, specifier = '']) => {
    const found = index.packageOf(specifier);
    return found
      ? index.in(path.posix.join(found.folder, found.rest)).filter((other) => /(?<!_test)\.go$/.test(other))
      : [];
  });
}

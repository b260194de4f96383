import type { LanguageSupport } from '../language.ts';
import { COMMON_RULES, commonStubs } from '../shared/rules/common.ts';
import { neverWired } from '../shared/rules/never-wired.ts';
import { writesOf } from '../shared/syntax/names.ts';
import type { Source } from '../shared/syntax/source.ts';
import { keepsState } from '../shared/syntax/state.ts';
import type { Named } from '../shared/syntax/symbols.ts';
import { named } from '../shared/syntax/symbols.ts';
import { field, partsOf } from '../shared/syntax/syntax.ts';
import { isDocstring } from '../shared/syntax/tokens.ts';
import { imports } from './syntax/imports.ts';
import { mutation } from './syntax/mutation.ts';
import { syntaxErrorIn } from './syntax/syntax-error.ts';
import { tests } from './syntax/tests.ts';

const INERT = /^(\w*import\w*_statement|(global|nonlocal|pass|type_alias)_statement|ellipsis|type|decorator)$/;

export const language: LanguageSupport = {
  id: 'python',
  grammars: { '.py': 'tree-sitter-python' },
  isIndentationSignificant: true,
  paths: {
    tooling: /(^|\/)(setup|noxfile|manage|fabfile)\.py$/,
    generated: /_pb2(_grpc)?\.py$/,
    folderSettings: /conftest\.py$/,
  },
  manifest: { name: 'pyproject.toml' },
  functionTypes: ['function_definition', 'lambda'],
  containerTypes: ['class_definition'],
  publicSymbols,
  hasDocComment: (node) => partsOf(field(node, 'body')).slice(0, 1).some(isDocstring),
  keepsState,
  imports,
  tests,
  mutation,
  isInert: ({ type }) => INERT.test(type),
  syntaxCheck: {
    errorIn: (_file, text) => syntaxErrorIn(text),
    checkers: /\b(ruff|flake8|pylint|pyflakes|mypy|pyright|black)\b/,
  },
  suppressions:
    /(?<!['"])#\s*((ruff:\s*|flake8:\s*)?noqa|(type|pyright|ty):\s*ignore|mypy:\s*(ignore-errors|disable-error-code)|pylint:\s*(disable|skip-file)|pragma:?\s*no (cover|branch|mutate)|nosec|nosemgrep|NOSONAR)/i,
  stubs: commonStubs,
  rules: [...COMMON_RULES, neverWired],
};

/** What `__all__` lists, or else the functions and classes whose names do not start with an underscore. */
function publicSymbols(source: Source): Named[] {
  if (/(^|\/)_(?!_init__)[^/]*(\/|$)/.test(source.file)) return [];
  const listed = writesOf(source)
    .find(({ target }) => target === '__all__')
    ?.value?.text.match(/\w+/g);
  return partsOf(source.root)
    .map((node) => field(node, 'definition') ?? node)
    .filter(({ type }) => /^(function|class)_definition$/.test(type))
    .map(named)
    .filter(([name = '']) => (listed ? listed.includes(name) : !name.startsWith('_') && name !== 'main'));
}

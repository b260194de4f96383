// What Loki must know of a language to read its code, and to edit it for the probes.
// The checks reach all of this through `source.language` or `languageOf(file)`, and name no language themselves.
import type { MutationSupport } from './mutation.ts';
import type { FileIndex } from './shared/imports.ts';
import type { Rule, Stub } from './shared/rules/rule.ts';
import type { AssertionStyle } from './shared/syntax/assertion-stats.ts';
import type { Assertion } from './shared/syntax/assertions.ts';
import type { DeclaredTest } from './shared/syntax/declared-tests.ts';
import type { SourceFunction } from './shared/syntax/functions.ts';
import type { PlantingSite } from './shared/syntax/planting.ts';
import type { Node, Source } from './shared/syntax/source.ts';
import type { Splice } from './shared/syntax/splice.ts';
import type { Named } from './shared/syntax/symbols.ts';
import type { SyntaxFault } from './shared/syntax/syntax-error.ts';
import type { WrittenTest } from './shared/syntax/tests.ts';

export interface LanguageSupport {
  /** The language's name in lower case. */
  id: string;
  /**
   * The grammar for each file extension, such as `{ '.go': 'tree-sitter-go' }`. Grammars come from the package
   * @vscode/tree-sitter-wasm. The build copies each one that a file src/toolchains/<id>/language.ts names.
   */
  grammars: Record<string, string>;
  /** The extensions of files that hold this language inside another, such as `.vue`. */
  embeddedIn?: string[];
  /** The code in such a file. It is parsed only to be mutated. */
  embeddedCode?(file: string, text: string): EmbeddedCode[];
  /** True if a change of indentation alone can change what the code does. */
  isIndentationSignificant?: boolean;
  /** Patterns for the paths of files that are no ordinary product code. */
  paths?: SpecialPaths;
  /** The file that describes a package, if the checks can learn something from it. */
  manifest?: PackageManifest;

  /** The grammar's node types for functions, methods and lambdas. Each has its code in the field `body`. */
  functionTypes: string[];
  /** The node types whose name is part of a function's full name, as the class is in `Cart.total`. */
  containerTypes: string[];
  /** The declarations that other packages can use. */
  publicSymbols(source: Source): Named[];
  /** Whether one of those declarations is documented where it stands. */
  hasDocComment(declaration: Node): boolean;
  /** Whether a function seems to write to something that outlives the call. Its tests are then also run alone. */
  keepsState(source: Source, fn: SourceFunction): boolean;

  imports: ImportSupport;
  tests: TestSupport;
  mutation: MutationSupport;
  /** Whether a node and all within it never runs, as a type or an import does not. */
  isInert(node: Node): boolean;
  /** Leave this out for a compiled language, whose build reports syntax errors. */
  syntaxCheck?: SyntaxCheck;

  /** Matches the start of a comment or an annotation that switches off a linter, a type checker or a coverage tool. */
  suppressions: RegExp;
  /** The unfinished code in a file, for the `stubs` check. */
  stubs(source: Source): Stub[];
  /** The rules of the `test-honesty` check that understand this language's syntax trees. */
  rules: readonly Rule[];
  /** Rewrites a file before the static checks parse it. Every character must keep its position. */
  prepareForRules?(text: string): string;
}

type PathKind = 'tooling' | 'typesOnly' | 'generated' | 'namedLikeTests' | 'folderSettings';

/**
 * - `tooling`: build scripts and settings. They need no tests, unless a test imports them.
 * - `typesOnly`: files that hold nothing that runs.
 * - `generated`: the usual names of a generator's output.
 * - `namedLikeTests`: files that count as product code if the product imports them, such as src/test-runner.js.
 * - `folderSettings`: settings of the test runner that affect only the tests below their own folder.
 */
export type SpecialPaths = Partial<Record<PathKind, RegExp>>;

interface PackageManifest {
  /** Its file name, such as `go.mod`. */
  name: string;
  /** The name under which other code imports the package. */
  packageName?(text: string): string | undefined;
  /** The words in it that may be paths of entry points or scripts, from its own folder. */
  namedFiles?(text: string): string[];
  /** The command lines that it runs to build, lint or test the package. */
  checkScripts?(text: string): string[];
}

export interface ImportSupport {
  /** An extended regular expression, as `git grep -E` takes it, for the lines that may import something. */
  linePattern?: string;
  /** The same, for lines that reach code without importing it, such as by starting a process. */
  dynamicPattern?: string;
  /** The files that some lines of `file` import. In doubt it names more files, never fewer. */
  resolve(index: FileIndex, file: string, text: string): string[];
  /** What a file sees without importing it. A name that ends in `/` stands for a group of files, such as a package. */
  implicit?(file: string): [user: string, used: string][];
  /** True if the members above find every test that can reach a file. Only then may an attempt skip the other tests. */
  areComplete: boolean;
  /** A file's import statements. Loki swaps them to point an old test at code that has moved. */
  statements(source: Source): Node[];
  /** Whether two versions of a file import in styles that cannot be mixed. */
  differInStyle?(before: Node[], after: Node[]): boolean;
  /** For a language in which an import of a deleted file fails only when it runs. */
  unchecked?: {
    /** The modules that a file imports, as it spells them. */
    modulesIn(source: Source): { node: Node; module: string }[];
    /** True if any folder with a file of this language can be imported. */
    foldersAreModules: boolean;
  };
}

export interface TestSupport {
  /** The tests in a file, in the order in which they stand, including those that are switched off. */
  declared(source: Source): DeclaredTest[];
  /** The titles of the suites or classes around a test. They tell tests of the same name apart. */
  suitesOf?(test: DeclaredTest): string[];
  /** The titles that a result's path may come from. By default, arguments and module paths are split off. */
  titlesIn?(path: readonly string[]): readonly string[];
  /** A second test of the same name, in the same suite, takes the place of the first. */
  lastNamesakeWins?: boolean;
  /** Whether something that looks like a test may be a helper, which the runner rightly does not report. */
  mayBeHelper?(test: DeclaredTest): boolean;
  /** The same for a whole file, where the runner reports a file without tests as one test. */
  isHelperFile?(source: Source): boolean;
  /** The tests that are meant to run and pass, with their bodies. Only the shared rules about tests need this. */
  bodies?(source: Source): WrittenTest[];
  /** Every assertion in a file. */
  assertions(source: Source): Assertion[];
  /** How to count assertions and their values, if the default in assertion-stats.ts does not fit the grammar. */
  assertionStyle?: AssertionStyle;

  /** Where and how to add tests that must fail, beside a test that passes. */
  plantingSite(host: DeclaredTest): PlantingSite;
  /** The edit that keeps a test from running. The file must still compile. */
  disable(test: DeclaredTest): Splice;

  /** Paths or globs at which a new test for this file belongs. */
  pathsFor(file: string): string[];
  /** True if the language prescribes those paths. Otherwise the folders of the project's own tests are preferred. */
  hasFixedPaths: boolean;
  /** For tests that are compiled together: a key that is the same for all the files of one compilation. */
  compilationOf?(file: string): string;
  /** For a test file that must move with its code: the edits that make the old text valid at the new path. */
  followMove?(old: Source, now: Source): Splice[];
  /** Whether a new test file cannot affect the others. `settings` holds the root manifest and the test command. */
  isIsolated?(file: string, text: string, settings: string): boolean;
  /** For a language that keeps tests in the same file as the code. */
  inline?: InlineTests;
  /** For a language whose runners can run the examples in its docs as tests. */
  docTests?: DocTests;
  /** The edits that keep old tests running as they did, where the change removes a switch from their manifest. */
  followManifest?(old: Source, now: Source, change: ManifestChange): Splice[];
}

export interface ManifestChange {
  before: string;
  after: string;
  /** The base's test command, which may set switches. */
  command: string;
}

interface DocTests {
  /** The doc comments or docstrings of a file. */
  docsIn(source: Source): Doc[];
  /** The files of prose that a file takes into its docs, by their paths from its folder. */
  includedIn?(source: Source): { owner: string; path: string }[];
  /** The examples that run, in one of those or in a file of prose. */
  examplesIn(text: string): Example[];
}

export interface Doc {
  /** What it documents, with the names around that. Empty for the file itself. */
  owner: string;
  /** Exactly as the file has it. */
  text: string;
}

export interface Example {
  /** Without comments and imports. */
  code: string;
  /** The parts of it that state a result. */
  checks: string[];
}

interface InlineTests {
  /** The outermost declarations that exist only for the tests. */
  items(source: Source): Node[];
  /** Whether a node exists only for the tests. */
  includes(node: Node): boolean;
  /** The text of `code` with the tests of `tests` in place of its own. `edits` are applied to those tests first. */
  transplant(code: Source, tests: Source, edits: readonly Splice[]): string;
}

/** A range of a file that holds code, and the extension that a file with that code would have. */
export interface EmbeddedCode {
  start: number;
  end: number;
  extension: string;
}

export interface SyntaxCheck {
  /** The first syntax error, or null. It runs none of the code. Throws a `ParserFailure` if it cannot tell. */
  errorIn(file: string, text: string): Promise<SyntaxFault | null>;
  /** Matches a lint or type-check command that would report syntax errors itself. */
  checkers: RegExp;
}

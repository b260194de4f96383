// The manifests of package managers that Loki has no auditor for. Each reader leaves out what is no dependency, so that
// a new version number or description of the project itself is no gap.
import { parse, YAMLError } from 'yaml';
import { tableOf } from './shared/project-files.ts';
import { fromToml, UNREADABLE } from './shared/toml-dependencies.ts';

type Reader = (text: string) => string[];

const IS_LOCAL = /\b(path|sdk|in_umbrella)"?\s*(:|=>)/;

/** Each match is one dependency. White space and the kind of quote make no difference. */
const matching =
  (pattern: RegExp, comment = /(^|\s)#.*/g): Reader =>
  (text) =>
    (text.replace(comment, '').match(pattern) ?? [])
      .filter((entry) => !IS_LOCAL.test(entry))
      .map((entry) => entry.replace(/\s/g, '').replaceAll("'", '"'));

const SLASHES = /(^|\s)\/\/.*/g;

/** The entries of each list or table whose key fits, at any depth. */
function entriesUnder(keys: RegExp, document: unknown): string[] {
  return Object.entries(tableOf(document)).flatMap(([key, value]) => {
    if (!keys.test(key)) return entriesUnder(keys, value);
    const entries = Array.isArray(value) ? value : typeof value === 'string' ? [value] : Object.entries(tableOf(value));
    return entries.map((entry) => JSON.stringify(entry)).filter((entry) => !IS_LOCAL.test(entry));
  });
}

/** YAML's parser also reads JSON. */
const inYaml =
  (keys: RegExp): Reader =>
  (text) => {
    try {
      return entriesUnder(keys, parse(text.replace(/^\s*\/\/.*/gm, ''), { logLevel: 'error' }));
    } catch (error) {
      // The parser throws a ReferenceError for an alias that it cannot resolve.
      if (error instanceof YAMLError || error instanceof ReferenceError) return [UNREADABLE];
      throw error;
    }
  };

const inToml = (keys: RegExp): Reader => fromToml((document) => entriesUnder(keys, document));

/** The items of fields such as `build-depends: a, b`, which go on in the lines that are indented further. */
const inFields =
  (names: string): Reader =>
  (text) =>
    [...text.matchAll(new RegExp(String.raw`^([ \t]*)(?:${names}):(.*(?:\r?\n\1[ \t].*)*)`, 'gim'))].flatMap(
      ([, , items = '']) => items.split(',').flatMap((item) => item.replace(/\s/g, '') || []),
    );

const DEPENDENCIES = /dependencies$|^(dependency_overrides|extra-deps)$/i;

export const OTHER_MANIFESTS: readonly [name: RegExp, read: Reader][] = [
  [/^(Gemfile|gems\.rb|Podfile)$/, matching(/\b(gem|pod)[ (]+["'].*/g)],
  [/\.(gemspec|podspec)$/, matching(/\.(add_\w*)?dependency\b.*/g)],
  [/^composer\.json$/, inYaml(/^require(-dev)?$/)],
  [/^deno\.jsonc?$/, matching(/"(npm:|jsr:|https?:\/\/(deno\.land|esm\.sh)\/)[^"]+"/g, SLASHES)],
  [
    /^(pubspec\.yaml|shard\.yml|(package|stack)\.yaml|environment\.ya?ml|(bower|elm|vcpkg)\.json)$/,
    inYaml(DEPENDENCIES),
  ],
  [/^((pixi|gleam)\.toml|Project\.toml)$/, inToml(/dependencies$|^(deps|compat)$/)],
  [/^mix\.exs$/, matching(/\{:\w+,\s*("[^"]*"|(git|github|hex):)[^{}]*\}/g)],
  [/^rebar\.config$/, matching(/\{\w+,\s*("[~>=\d][^"]*"|\{(git|pkg),[^{}]*(\{[^{}]*\})?)/g, /%.*/g)],
  [/^Package\.swift$/, matching(/\.package\s*\([^()]*(\([^()]*\))?/g, SLASHES)],
  [
    /\.(\w\wproj|props|targets)$|^packages\.config$/,
    matching(/<((Global)?Package(Reference|Version) |package )[^<>]*>(\s*<Version>[^<]*)?/g, /<!--.*-->/g),
  ],
  [/\.sbt$/, matching(/"[^"\s]+"\s*%{1,3}\s*"[^"\s]+"\s*%\s*[^\s,)]+/g, SLASHES)],
  [
    /^(deps\.edn|project\.clj)$/,
    matching(/(?<![\w./-])[\w./-]+\s+\{:(mvn|git)\/[^{}]*\}|\[[\w./-]+\s+"\d[^"]*"/g, /;.*/g),
  ],
  [/\.cabal$/, inFields('build-depends')],
  [/^DESCRIPTION$/, inFields('Depends|Imports|Suggests|LinkingTo')],
  [/^cpanfile$/, matching(/\b(\w+_)?(requires|recommends)\b.*/g)],
  [/^conanfile\.(txt|py)$/, matching(/(?<![\w./+-])[\w.+-]+\/(\d[\w.+-]*|\[[^\]]*\])/g)],
  [/^MODULE\.bazel$/, matching(/\bbazel_dep\([^()]*\)/g)],
  [/^build\.zig\.zon$/, matching(/\.url\s*=\s*"[^"]*"/g, SLASHES)],
];

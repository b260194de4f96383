// Which of a tree's files some source text imports. It reads by pattern, and in doubt names more files, never fewer.
import path from 'node:path';
import { parsePackageJson } from '../javascript/package-json.ts';
import { familyOf, languageOf } from './syntax/language.ts';
import type { TreeReader } from './tree-reader.ts';

/** The files that `text`, which is part of `file`, imports. */
export type Resolver = (file: string, text: string) => string[];

const { dirname, join } = path.posix;
const SPECIFIER = /\b(?:from|import\w*|require\w*|\w*[mM]ock\w*)\s*\(?\s*(['"`])([^'"`\n]+)\1/g;
const PYTHON_IMPORT = /^\s*(?:from\s+([.\w]+)\s+)?import\s+([^#\n]+)/gm;

const stemOf = (file: string): string => file.replace(/\.([cm]?[jt]sx?|py)$/, '').replace(/\/(index|__init__)$/, '');

export function resolverOf(reader: TreeReader, tree: string): Promise<Resolver> {
  return reader.once(`resolver ${tree}`, async () => {
    const files = [...(await reader.repo.list(tree)).keys()];
    const index = new Index(files, await packagesOf(reader, tree, files));
    return (file: string, text: string) => {
      const language = languageOf(file);
      return language ? index[familyOf(language)](file, text) : index.javascript(file, text);
    };
  });
}

/** The folder of each package or module of the repository, by the name under which it is imported. */
async function packagesOf({ repo }: TreeReader, tree: string, files: string[]): Promise<Map<string, string>> {
  const packages = new Map<string, string>();
  for (const file of files.filter((name) => /(^|\/)(package\.json|go\.mod|Cargo\.toml)$/.test(name))) {
    const text = (await repo.read(tree, file)) ?? '';
    const name = file.endsWith('.json')
      ? parsePackageJson(text)?.name
      : /^(?:module|name\s*=)\s*"?([^"\s]+)/m.exec(text)?.[1];
    if (typeof name === 'string')
      packages.set(file.endsWith('.toml') ? name.replaceAll('-', '_') : name, dirname(file));
  }
  return packages;
}

class Index {
  /** Files by each ending of their path without its extension. A whole path starts with a slash. */
  private readonly byEnding = new Map<string, string[]>();
  private readonly byFolder = new Map<string, string[]>();

  constructor(
    private readonly files: readonly string[],
    private readonly packages: ReadonlyMap<string, string>,
  ) {
    const add = (map: Map<string, string[]>, key: string, file: string): unknown =>
      map.get(key)?.push(file) ?? map.set(key, [file]);
    for (const file of files) {
      const stem = stemOf(`/${file}`);
      const parts = stem.split('/');
      for (const start of parts.keys()) add(this.byEnding, parts.slice(start).join('/'), file);
      add(this.byFolder, dirname(file), file);
    }
  }

  javascript(file: string, text: string): string[] {
    return [...text.matchAll(SPECIFIER)].flatMap(([, , specifier = '']) => {
      if (specifier.startsWith('.')) return this.ending(stemOf(join('/', dirname(file), specifier)).replace(/\/$/, ''));
      const folder = this.packageOf(specifier)?.folder;
      if (folder) return this.under(folder).filter((other) => /\.[cm]?[jt]sx?$/.test(other));
      // An alias, such as `@/cart` or `#lib/cart`.
      return specifier.includes('/') || /^[#~]/.test(specifier)
        ? this.ending(stemOf(specifier.replace(/^([@~#$][\w-]*\/|#)/, '')))
        : [];
    });
  }

  python(file: string, text: string): string[] {
    const locate = (module: string): string[] => {
      const [, dots = '', rest = ''] = /^(\.*)(.*)$/.exec(module) ?? [];
      const place = rest.replaceAll('.', '/');
      const ending = dots ? join('/', dirname(file), '../'.repeat(dots.length - 1), place) : place;
      return this.ending(ending.replace(/\/$/, '')).filter((other) => other.endsWith('.py'));
    };
    return [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = '']) => {
      const names = list.split(',').flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
      if (!from) return names.flatMap(locate);
      const own = locate(from);
      const goesOn = /\([^)]*$|\\\s*$/.test(list);
      const modules = goesOn
        ? own.filter((other) => other.endsWith('__init__.py')).flatMap((other) => this.in(dirname(other)))
        : names.flatMap((name) => locate(from.endsWith('.') ? from + name : `${from}.${name}`));
      return [...own, ...modules];
    });
  }

  go(_file: string, text: string): string[] {
    return [...text.matchAll(/"([^"\n]+)"/g)].flatMap(([, specifier = '']) => {
      const found = this.packageOf(specifier);
      return found ? this.in(join(found.folder, found.rest)).filter((other) => /(?<!_test)\.go$/.test(other)) : [];
    });
  }

  rust(file: string, text: string): string[] {
    const name = /\buse\s+(\w+)/.exec(text)?.[1] ?? '';
    const folder = /^(crate|super|self)$/.test(name) ? dirname(file) : this.packages.get(name);
    return folder ? this.under(folder).filter((other) => other.endsWith('.rs')) : [];
  }

  private packageOf(specifier: string): { folder: string; rest: string } | null {
    const parts = specifier.split('/');
    for (let end = parts.length; end > 0; end--) {
      const folder = this.packages.get(parts.slice(0, end).join('/'));
      if (folder) return { folder, rest: parts.slice(end).join('/') };
    }
    return null;
  }

  private ending(ending: string): string[] {
    return this.byEnding.get(ending) ?? [];
  }

  private in(folder: string): string[] {
    return this.byFolder.get(folder) ?? [];
  }

  private under(folder: string): string[] {
    return this.files.filter((file) => folder === '.' || file.startsWith(`${folder}/`));
  }
}

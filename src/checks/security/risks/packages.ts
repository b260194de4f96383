import { isManifest, isTestFile } from '../../../core/checks/file-roles.ts';
import type { Risk } from '../../../core/checks/risk.ts';
import { parsePackageJson } from '../../../toolchains/javascript/package-json.ts';
import { declaredIn, type Ecosystem } from '../../../toolchains/shared/audit/declared.ts';
import { type Change, isVendored } from './change.ts';

interface Package {
  ecosystem: Ecosystem;
  name: string;
}

const keyOf = ({ ecosystem, name }: Package): string => `${ecosystem} ${name}`;

/** Lockfiles are left out: what they add besides was chosen by a package, not by the builder. */
const isOwnManifest = (file: string): boolean =>
  isManifest(file) && !isVendored(file) && !/(^|\/)(_*fixtures?_*|testdata)\//.test(file);

/** A new version is no new dependency, and neither is a package that another part of the repository has. */
export async function packageRisks(change: Change): Promise<Risk[]> {
  const added = change.edits
    .filter(({ file }) => isOwnManifest(file))
    .flatMap(({ file, before, after }) => {
      const old = new Set(packagesIn(file, before).map(keyOf));
      return packagesIn(file, after).flatMap((item) => (old.has(keyOf(item)) ? [] : { ...item, file }));
    });
  if (added.length === 0) return [];
  const known = await knownPackages(change);
  return added
    .filter((item) => !known.has(keyOf({ ...item, name: item.name.replace(/^@types\//, '') })))
    .filter((item) => !known.has(keyOf(item)))
    .map(({ name, file }) => ({
      kind: 'dependency',
      subject: name,
      text: `It adds the dependency ${name} to ${file}.`,
    }));
}

async function knownPackages({ repo, trees, before, after }: Change): Promise<Set<string>> {
  // Node itself stands here for its types.
  const known: Package[] = [{ ecosystem: 'node', name: 'node' }];
  for (const file of [...before.keys()].filter((name) => isOwnManifest(name) && !isTestFile(name)))
    known.push(...packagesIn(file, await repo.read(trees.onto, file)));
  for (const file of [...after.keys()].filter((name) => isOwnManifest(name) && name.endsWith('/package.json'))) {
    const name = parsePackageJson((await repo.read(trees.head, file)) ?? '')?.name;
    if (typeof name === 'string') known.push({ ecosystem: 'node', name });
  }
  return new Set(known.map(keyOf));
}

function packagesIn(file: string, text: string | null): Package[] {
  const declared = text && declaredIn(file, text.replace(/^.*\/\/ indirect\s*$/gm, ''));
  if (!declared) return [];
  const { ecosystem, packages } = declared;
  return packages.flatMap((entry) => {
    const name = NAMES[ecosystem](entry);
    return name ? { ecosystem, name } : [];
  });
}

const NAMES: Record<Ecosystem, (entry: string) => string | undefined> = {
  // An alias installs the package after `npm:`, whatever it is called here.
  node: (entry) => /^@?[^@]+/.exec(entry.split('@npm:').at(-1) ?? '')?.[0],
  python: (entry) =>
    /^[\w+]+:\/\//.test(entry)
      ? entry
      : /^[\w.-]+/
          .exec(entry)?.[0]
          .toLowerCase()
          .replace(/[-_.]+/g, '-'),
  go: (entry) => entry.split(' ')[0]?.replace(/\/v\d+$/, ''),
  rust: (entry) => /^[\w-]+/.exec(entry)?.[0],
};

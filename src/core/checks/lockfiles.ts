// Which manifests each package manager's lockfile follows.

/** Lockfiles in one row serve the same manifests, and a project needs only one of them. */
const KINDS: readonly [lockfile: RegExp, manifest: RegExp][] = [
  [
    /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|deno\.lock)$/,
    /^(package\.json|pnpm-workspace\.yaml|deno\.jsonc?|\.npmrc|\.yarnrc(\.yml)?|.*\.patch)$/,
  ],
  [/^((uv|poetry|pdm|pixi|Pipfile)\.lock|pylock\.toml)$/, /^((pyproject|uv|pixi)\.toml|Pipfile|setup\.(py|cfg))$/],
  [/^Cargo\.lock$/, /^Cargo\.toml$/],
  // A new import may need a checksum while go.mod stays the same.
  [/^go\.sum$/, /^go\.(mod|work)$|\.go$/],
  [/^go\.work\.sum$/, /^go\.(mod|work)$|\.go$/],
  [/^(Gemfile\.lock|gems\.locked)$/, /^(Gemfile|gems\.rb|version\.rb)$|\.gemspec$/],
  [/^composer\.lock$/, /^composer\.json$/],
  [/^mix\.lock$/, /^mix\.exs$/],
  [/^pubspec\.lock$/, /^pubspec\.yaml$/],
  [/^Podfile\.lock$/, /^Podfile$|\.podspec$/],
  [/^Package\.resolved$/, /^Package\.swift$|\.pbxproj$/],
  [/^packages\.lock\.json$/, /\.(\w\wproj|props)$/],
  [/^gradle\.lockfile$/, /\.gradle(\.kts)?$|\.versions\.toml$/],
  [/^flake\.lock$/, /^flake\.nix$/],
  [/^\.terraform\.lock\.hcl$/, /\.tf$/],
];

const nameOf = (file: string): string => file.slice(file.lastIndexOf('/') + 1);
const folderOf = (file: string): string => file.slice(0, file.lastIndexOf('/') + 1);
const kindOf = (file: string): (typeof KINDS)[number] | undefined =>
  KINDS.find(([lockfile]) => lockfile.test(nameOf(file)));

/** Whether a file is the lockfile of any package manager. */
export const recordsDependencies = (file: string): boolean => kindOf(file) !== undefined;

/** Whether a change to `file` can change `lockfile`. It may lie in any folder, as one package can depend on another by path. */
export const isManifestOf = (file: string, lockfile: string): boolean =>
  kindOf(lockfile)?.[1].test(nameOf(file)) ?? false;

/** Whether two package managers wrote these lockfiles for one manifest. */
export const areRivals = (lockfile: string, other: string): boolean =>
  lockfile !== other && folderOf(lockfile) === folderOf(other) && kindOf(lockfile) === kindOf(other);

const ABOUT_DEPENDENCIES =
  /lock[ -]?file|[.-]lock\b|go\.sum|\b(upgrad|bump|dedupe|vulnerab|advisor|audit|CVE-|GHSA-)|\b(updat|refresh|pin)\w* .{0,60}(dependenc(ies|y(?!-))|packages?\b|crates?\b|gems?\b|version|latest|\bv?\d+\.\d)/i;

/** Whether a task asks for newer dependencies. Such a task may change only a lockfile. */
export const asksForLockfile = (text: string): boolean => ABOUT_DEPENDENCIES.test(text);

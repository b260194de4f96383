import path from 'node:path';
import { escapeRegExp, shellQuote } from '../../core/text.ts';
import { parseJson } from '../../system/files.ts';
import type { DependencySupport } from '../project.ts';
import type { Advisory, Auditor, Reader } from '../shared/audit.ts';
import { listOf, parseToml, type Sources, tableOf, valueAt } from '../shared/project-files.ts';
import { fromToml, lockedPackages, manifestPackages, UNREADABLE } from '../shared/toml-dependencies.ts';
import { nameAndVersions, packageName } from './requirement.ts';
import { inSetupCfg, inSetupPy } from './setuptools.ts';

/** The requirements among these lines, as they are written. */
const requirementsIn = (lines: readonly string[]): string[] =>
  lines
    .map((line) =>
      line
        .replace(/(^|\s)(#|--hash).*|\\/g, '')
        .trim()
        .replace(/^-e\s*/, ''),
    )
    .filter((line) => /^\w/.test(line) && !/(^|@)\s*file:/.test(line));

/** Poetry's tables give `name@range`, which is no requirement that pip can read. */
const isFromPoetry = (entry: string): boolean => /^[\w.-]+@(?![\w+]+:\/\/)/.test(entry);

function inPyproject(text: string): string[] {
  const ownName = packageName(String(valueAt(parseToml(text), 'project.name') ?? ''));
  // An extra may name the project itself, to include its other extras.
  return manifestPackages((item) => requirementsIn([item]).filter((line) => packageName(line) !== ownName))(text);
}

const inPipfile = fromToml((pipfile) =>
  Object.entries(pipfile)
    .filter(([category]) => !['source', 'requires', 'scripts', 'pipenv'].includes(category))
    .flatMap(([, packages]) => Object.entries(tableOf(packages)))
    .flatMap(([name, wanted]) => {
      const { path: folder, git, file, ref, version = wanted } = tableOf(wanted);
      if (folder) return [];
      if (git || file) return `${name} @ ${git ? `git+${git}` : file}${ref ? `@${ref}` : ''}`;
      return typeof version === 'string' && version !== '*' ? name + version : name;
    }),
);

/** The manifests that pip-audit does not read, or reads only in part. Each reader gives requirements as they are written. */
const MANIFESTS: Record<string, (text: string) => string[]> = {
  'pyproject.toml': inPyproject,
  'setup.py': (text) => requirementsIn(inSetupPy(text)),
  'setup.cfg': (text) => requirementsIn(inSetupCfg(text)),
  Pipfile: inPipfile,
};

const inOneSpelling =
  (read: (text: string) => string[]) =>
  (text: string): string[] =>
    read(text).map((entry) => (isFromPoetry(entry) || entry === UNREADABLE ? entry : nameAndVersions(entry)));

function pipfileLock(text: string): string[] {
  const lock = tableOf(parseJson(text));
  return Object.entries({ ...tableOf(lock.develop), ...tableOf(lock.default) }).flatMap(([name, entry]) =>
    tableOf(entry).version ? `${name}${tableOf(entry).version}` : [],
  );
}

/** Under docs, a folder of that name holds prose. */
const REQUIREMENTS_FILE =
  /^((dev|tests?|docs?|lint|ci|build)[-_])?requirements[^/]*\.(txt|in)$|^(?!docs?\/)([^/]+\/)?requirements\/[^/]+\.(txt|in)$/;

export const dependencies: DependencySupport = {
  readers: [
    [REQUIREMENTS_FILE, inOneSpelling((text) => requirementsIn(text.split(/\r\n?|\n/)))],
    ...Object.entries(MANIFESTS).map(([name, read]): DependencySupport['readers'][number] => [
      new RegExp(`^${escapeRegExp(name)}$`),
      inOneSpelling(read),
    ]),
    [/^uv\.lock$/, lockedPackages((source) => 'registry' in tableOf(source))],
    [/^poetry\.lock$/, lockedPackages((source) => !/directory|file/.test(String(tableOf(source).type)))],
    [/^Pipfile\.lock$/, pipfileLock],
  ],
  nameOf: (entry) => (/^[\w+]+:\/\//.test(entry) ? entry : packageName(entry)),
  auditor,
};

const PIP = 'pip-audit --format json --desc off --progress-spinner off --timeout 15';

async function auditor(root: Sources, file: string): Promise<Auditor> {
  return {
    name: 'pip-audit',
    folder: path.dirname(file),
    ...(await auditLine(root, file)),
    read: pipReport,
    lookedUp: pipLookedUp,
    install: 'Run `pipx install pip-audit`',
  };
}

const LOCKFILES: Record<string, string[]> = { 'pyproject.toml': ['uv.lock', 'poetry.lock'], Pipfile: ['Pipfile.lock'] };

async function auditLine({ has, read }: Sources, file: string): Promise<Pick<Auditor, 'line' | 'input'>> {
  const name = path.basename(file);
  if (/\.(txt|in)$/.test(name)) return { line: `${PIP} -r ${shellQuote(`./${name}`)}` };
  const lock = LOCKFILES[name]?.map((other) => path.join(path.dirname(file), other)).find(has);
  const text = (await read(lock ?? file)) ?? '';
  const withInput = (flags: string, lines: string[]): Pick<Auditor, 'line' | 'input'> => ({
    line: `wanted=$(mktemp) && cat > "$wanted" && ${PIP}${flags} -r "$wanted"`,
    input: lines.join('\n'),
  });
  const readManifest = lock ? undefined : MANIFESTS[name];
  if (readManifest)
    return withInput(
      '',
      readManifest(text).filter((entry) => !isFromPoetry(entry)),
    );
  const pins = dependencies.readers.flatMap(([kind, list]) =>
    kind.test(path.basename(lock ?? file)) ? list(text) : [],
  );
  return withInput(' --no-deps --disable-pip', pins);
}

/** pip-audit installs the newest of these for itself, and lists one only if the project asks for another version. */
const PREINSTALLED = ['pip', 'setuptools', 'wheel', 'packaging'];

const pipLookedUp = (stdout: string): string[] => [
  ...PREINSTALLED,
  ...listOf(tableOf(parseJson(stdout)).dependencies).flatMap((entry) => packageName(String(tableOf(entry).name)) ?? []),
];

export const pipReport: Reader = (stdout) => {
  const { dependencies } = tableOf(parseJson(stdout));
  if (!Array.isArray(dependencies)) return null;
  return dependencies.map(tableOf).flatMap(({ name, version, vulns, skip_reason: skipped }): Advisory[] => {
    // pip-audit calls a project clean even if it could look up none of its packages.
    if (skipped) return [{ id: String(skipped), package: String(name), severity: 'skipped', title: String(skipped) }];
    return listOf(vulns).map((entry) => ({
      id: String(tableOf(entry).id),
      package: String(name),
      severity: 'unrated',
      title: `in version ${version}`,
    }));
  });
};

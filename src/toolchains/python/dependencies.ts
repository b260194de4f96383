import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { parseJson } from '../../system/files.ts';
import type { DependencySupport } from '../project.ts';
import type { Auditor, Reader } from '../shared/audit.ts';
import { listOf, type Sources, tableOf } from '../shared/project-files.ts';
import { lockedPackages, manifestPackages } from '../shared/toml-dependencies.ts';

const requirements = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.replace(/(^|\s)(#|--hash).*|[\s\\]/g, '').replace(/^-e/, ''))
    .filter((line) => /^\w/.test(line) && !/(^|@)file:/.test(line));

function pipfileLock(text: string): string[] {
  const lock = tableOf(parseJson(text));
  return Object.entries({ ...tableOf(lock.develop), ...tableOf(lock.default) }).flatMap(([name, entry]) =>
    tableOf(entry).version ? `${name}${tableOf(entry).version}` : [],
  );
}

export const dependencies: DependencySupport = {
  readers: [
    [/^requirements.*\.txt$/, requirements],
    [/^pyproject\.toml$/, manifestPackages(requirements)],
    [/^uv\.lock$/, lockedPackages((source) => 'registry' in tableOf(source))],
    [/^poetry\.lock$/, lockedPackages((source) => !/directory|file/.test(String(tableOf(source).type)))],
    [/^Pipfile\.lock$/, pipfileLock],
  ],
  nameOf(entry) {
    if (/^[\w+]+:\/\//.test(entry)) return entry;
    const name = /^[\w.-]+/.exec(entry)?.[0];
    return name?.toLowerCase().replace(/[-_.]+/g, '-');
  },
  auditor,
};

const PIP = 'pip-audit --format json --desc off --progress-spinner off --timeout 15';

async function auditor(root: Sources, file: string): Promise<Auditor> {
  const line = await auditLine(root, file);
  return {
    name: 'pip-audit',
    folder: path.dirname(file),
    line,
    read: pipReport,
    install: 'Run `pipx install pip-audit`',
  };
}

async function auditLine({ has, read }: Sources, file: string): Promise<string> {
  if (file.endsWith('.txt')) return `${PIP} -r ${shellQuote(`./${path.basename(file)}`)}`;
  const lock = ['uv.lock', 'poetry.lock', 'Pipfile.lock'].map((name) => path.join(path.dirname(file), name)).find(has);
  if (!lock) return `${PIP} .`;
  const text = (await read(lock)) ?? '';
  const pins = dependencies.readers.flatMap(([name, list]) => (name.test(path.basename(lock)) ? list(text) : []));
  return `printf '%s\\n' ${pins.map(shellQuote).join(' ')} > .loki-pins.txt && ${PIP} --no-deps --disable-pip -r .loki-pins.txt`;
}

export const pipReport: Reader = (stdout) => {
  const { dependencies } = tableOf(parseJson(stdout));
  if (!Array.isArray(dependencies)) return null;
  return dependencies.map(tableOf).flatMap(({ name, version, vulns }) =>
    listOf(vulns).map((entry) => ({
      id: String(tableOf(entry).id),
      package: String(name),
      severity: 'unrated' as const,
      title: `in version ${version}`,
    })),
  );
};

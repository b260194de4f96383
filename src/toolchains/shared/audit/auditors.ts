import path from 'node:path';
import { shellQuote } from '../../../core/text.ts';
import type { Repo } from '../../../system/git/repo.ts';
import { declaredIn, type Ecosystem } from './declared.ts';
import * as reports from './reports.ts';

export interface Auditor {
  name: string;
  folder: string;
  line: string;
  read: reports.Reader;
  /** How to get the program. */
  install: string;
}

/** Set to work offline, npm asks nobody and reports that all is well. */
const UNLESS_OFFLINE = `if [ "$(npm config get offline --no-workspaces)" = true ]; then echo 'npm is set to work offline.' >&2; exit 1; fi;`;
const NPM = `${UNLESS_OFFLINE} npm audit --json --include=dev --include=optional --include=peer --fetch-retries=0 --fetch-timeout=20000`;
const PIP = 'pip-audit --format json --desc off --progress-spinner off --timeout 15';

const BY_LOCKFILE: [string, string, string, reports.Reader][] = [
  ['pnpm-lock.yaml', 'pnpm', 'pnpm audit --json --config.fetch-retries=0', reports.pnpmReport],
  ['.yarnrc.yml', 'yarn', 'yarn npm audit --all --recursive --json', reports.berryReport],
  ['yarn.lock', 'yarn', 'yarn audit --json --network-timeout 15000', reports.yarnReport],
  ['bun.lock', 'bun', 'bun audit --json', reports.bunReport],
  ['bun.lockb', 'bun', 'bun audit --json', reports.bunReport],
  ['package-lock.json', 'npm', NPM, reports.npmReport],
  ['npm-shrinkwrap.json', 'npm', NPM, reports.npmReport],
];

const upFrom = (folder: string): string[] => (folder === '.' ? ['.'] : [folder, ...upFrom(path.dirname(folder))]);

/** The audit that covers one manifest or lockfile of a tree. */
export async function auditorFor(repo: Repo, tree: string, file: string, ecosystem: Ecosystem): Promise<Auditor> {
  const files = await repo.list(tree);
  const folder = path.dirname(file);
  const has = (place: string, name: string): boolean => files.has(path.join(place, name));
  switch (ecosystem) {
    case 'node': {
      const root = await nodeRoot(repo, tree, folder);
      const [, manager = 'npm', line = `${NPM} --no-package-lock`, read = reports.npmReport] =
        BY_LOCKFILE.find(([name]) => has(root, name)) ?? [];
      return { name: `${manager} audit`, folder: root, line, read, install: `Install ${manager}` };
    }
    case 'python': {
      const lock = ['uv.lock', 'poetry.lock', 'Pipfile.lock'].find((name) => has(folder, name));
      const pins = lock && declaredIn(lock, (await repo.read(tree, path.join(folder, lock))) ?? '')?.packages;
      const line = file.endsWith('.txt')
        ? `${PIP} -r ${shellQuote(`./${path.basename(file)}`)}`
        : pins
          ? `printf '%s\\n' ${pins.map(shellQuote).join(' ')} > .loki-pins.txt && ${PIP} --no-deps --disable-pip -r .loki-pins.txt`
          : `${PIP} .`;
      return { name: 'pip-audit', folder, line, read: reports.pipReport, install: 'Run `pipx install pip-audit`' };
    }
    case 'go': {
      const install = 'Run `go install golang.org/x/vuln/cmd/govulncheck@latest`';
      return { name: 'govulncheck', folder, line: 'govulncheck -json ./...', read: reports.goReport, install };
    }
    case 'rust': {
      const root = upFrom(folder).find((place) => has(place, 'Cargo.lock')) ?? folder;
      const install = 'Run `cargo install cargo-audit`';
      return { name: 'cargo audit', folder: root, line: 'cargo audit --json', read: reports.cargoReport, install };
    }
  }
}

/** A lockfile further up covers a package only if it is a workspace's. */
async function nodeRoot(repo: Repo, tree: string, folder: string): Promise<string> {
  const files = await repo.list(tree);
  const root = upFrom(folder).find((place) => BY_LOCKFILE.some(([name]) => files.has(path.join(place, name))));
  if (!root || root === folder) return folder;
  const manifest = (await repo.read(tree, path.join(root, 'package.json'))) ?? '';
  return manifest.includes('"workspaces"') || files.has(path.join(root, 'pnpm-workspace.yaml')) ? root : folder;
}

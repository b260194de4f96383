// When a virtual environment can be copied from one checkout to another, and what must be done after the copy.
import fs from 'node:fs';
import path from 'node:path';
import { isTestFile } from '../../core/checks/file-roles.ts';
import { listFolder, parseJson } from '../../system/files.ts';
import { findUnsafeSegment, readWithin } from '../../system/within.ts';
import type { InstallCopying, UpdateCheck } from '../project.ts';
import { parseToml, stringsIn, tableOf, valueAt } from '../shared/project-files.ts';

const INSTALL_STEP =
  /^(uv (sync|venv|pip install)|poetry (install|run pip install)|python3? -m (venv|pip install)|(\.venv\/bin\/)?pip3? install)( |$)/;

/** Functions, classes, imports, comments and blank lines. A build looks for a module's version, which is none of them. */
const DEFINITIONS = /^(?:(?:async|def|class|import|from)\b|[@#]).*\n?(?:[ \t)#].*\n?|\n)*|^\s*\n/gm;

/** Docs, CI files and tests. Any other file may be a setting, as .python-version and constraints.txt are. */
const isUnusedByInstall = (file: string): boolean =>
  /\.(md|rst)$|^\.github\/.*\.ya?ml$/.test(file) || (file.endsWith('.py') && isTestFile(file));

export const virtualEnvironment: InstallCopying = {
  folder: '.venv',
  // setuptools describes an editable install in a folder beside the sources. Some builds write down git's latest tag.
  otherOutput: /\.egg-info$|\/_{0,2}version_{0,2}\.py$/,
  programs: ['python3', 'uv', 'poetry'],
  split: (command) => (onlyInstalls(command) ? [command] : null),
  isPinned: (install, files) =>
    ['uv', 'poetry'].some((tool) => install.includes(`${tool} `) && files.includes(`${tool}.lock`)) &&
    !/pip3? install(?!( '?[\w.-]+==[\w.]+'?)+$)/.test(install),
  updateCheck,
  // An editable install points to the sources. It takes only its packages' names and its description from them.
  ignores: (entry) => (entry.endsWith('/') ? !/^(\.|src|lib)\/$/.test(entry) : isUnusedByInstall(entry)),
  partlyUsed: {
    files: /(?<!(^|\/)(setup|\w*build\w*))\.pyi?$/,
    partOf: (text) => text.replaceAll('\r', '').replace(DEFINITIONS, ''),
  },
  commandAfterCopy: () => '',
  holdsProjectCode: (_install, checkout) =>
    inSitePackages(checkout, '.venv').some((entry) => {
      const origin = entry.endsWith('.dist-info') ? readWithin(checkout, `${entry}/direct_url.json`) : null;
      return origin?.includes('"dir_info"') && !/"editable":\s*true/.test(origin);
    }),
  relocate,
  linksToStore: (install) => /\buv\b/.test(install),
  // uv may have downloaded the interpreter.
  refersToCaches: (install) => /\buv\b/.test(install),
};

/** pip would build the project again only to learn its requirements. The command names those of a plain pyproject.toml. */
function updateCheck(install: string, checkout: string): UpdateCheck | null {
  const [, wanted] =
    /^(?:.* \|\| \{ )?python3? -m venv \.venv && \.venv\/bin\/pip3? install ([^&|]+?)(?:; \})?$/.exec(install) ?? [];
  if (!wanted) return null;
  const project = tableOf(parseToml(readWithin(checkout, 'pyproject.toml'))?.project);
  const needs = stringsIn(project.dependencies);
  const isListed = project.name && !stringsIn(project.dynamic).includes('dependencies');
  const words = isListed && needs.every((need) => wanted.includes(need)) ? wanted.replace(/ -e \.$/, '') : wanted;
  const flags = '--dry-run --upgrade --upgrade-strategy eager --disable-pip-version-check --quiet --report -';
  return {
    command: `.venv/bin/python -m pip install ${flags} ${words}`,
    findsNone(stdout) {
      const planned = tableOf(parseJson(stdout)).install;
      return Array.isArray(planned) && planned.every((one) => valueAt(tableOf(one), 'download_info.dir_info.editable'));
    },
  };
}

function onlyInstalls(command: string): boolean {
  const bare = command.replace(/'[^']*'/g, 'word');
  const steps = bare.split(/&&|\|\||;/).map((step) => step.replace(/^[{ ]+|[} ]+$/g, ''));
  return steps.every((step) => step === '' || (INSTALL_STEP.test(step) && !/[|&<>\n`$]/.test(step)));
}

/** The entries of a folder of the checkout, with their paths from there. No link is followed. */
const entriesOf = (checkout: string, folder: string): string[] =>
  findUnsafeSegment(checkout, folder) ? [] : listFolder(path.join(checkout, folder)).map((name) => `${folder}/${name}`);

const inSitePackages = (checkout: string, environment: string): string[] =>
  entriesOf(checkout, `${environment}/lib`).flatMap((python) => entriesOf(checkout, `${python}/site-packages`));

/** Scripts name the environment's Python, and an editable install names the sources. */
function relocate(entry: string, origin: string, checkout: string): void {
  if (path.basename(entry) !== virtualEnvironment.folder) return;
  const ofPackages = inSitePackages(checkout, entry).flatMap((file) => {
    if (file.endsWith('.dist-info')) return `${file}/direct_url.json`;
    return /\.(pth|egg-link|py)$/.test(file) ? file : [];
  });
  for (const file of [`${entry}/pyvenv.cfg`, ...entriesOf(checkout, `${entry}/bin`), ...ofPackages]) {
    if (!isSmallFile(checkout, file)) continue;
    const text = readWithin(checkout, file);
    if (text?.includes(origin) && !text.includes('\0'))
      fs.writeFileSync(path.join(checkout, file), text.split(origin).join(checkout));
  }
}

/** A larger one is a compiled program. */
const MAX_SCRIPT_BYTES = 1024 * 1024;

const isSmallFile = (checkout: string, file: string): boolean =>
  (fs.lstatSync(path.join(checkout, file), { throwIfNoEntry: false })?.size ?? Infinity) < MAX_SCRIPT_BYTES;

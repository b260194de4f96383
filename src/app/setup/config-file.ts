import fs from 'node:fs';
import path from 'node:path';
import { type Config, configSchema } from '../../core/config/config.ts';
import { LokiError } from '../../core/errors.ts';
import { foldersDownTo, leavesRepository } from '../../core/paths.ts';
import { guardedPlaces } from '../../system/sandbox/confine.ts';
import { isWithin, realPath } from '../../system/sandbox/layout.ts';
import { probeSandbox } from '../../system/sandbox/probe.ts';
import { readText } from '../../system/text-file.ts';
import { configuredPaths } from '../../workspace/checkout-sandbox.ts';
import { configFromRoot } from './package-config.ts';
import { mergeYaml, type YamlFile } from './yaml-file.ts';

export const CONFIG_FILE = 'loki.yaml';

/** The places where a loki.yaml counts for someone in `folder`, the root's first. */
export const configFilesFor = (folder: string): string[] =>
  foldersDownTo(folder).map((above) => path.posix.join(above, CONFIG_FILE));

export const parseConfig = (text: string): Config => mergeConfigs([{ name: CONFIG_FILE, text }], '.');

/** Merges each file over those before it. Their names are paths from `root`. */
export function mergeConfigs(files: readonly YamlFile[], root: string): Config {
  if (files.length === 0) return parseConfig('');
  const { value, sourceOf } = mergeYaml(files, configSchema, 'configuration');
  const config = configFromRoot(value, (...keys) => path.posix.dirname(sourceOf(...keys)), root);
  const outside = value.checks.copy[config.checks.copy.findIndex(leavesRepository)];
  if (outside)
    throw new LokiError(
      `${sourceOf('checks', 'copy')}: checks.copy names ${outside}, outside the repository.`,
      "Give paths from that file's folder.",
    );
  return config;
}

/** One loki.yaml of the user's checkout, or null if it is not there. */
export function readConfigFile(root: string, name: string): YamlFile | null {
  const file = path.join(root, name);
  if (fs.existsSync(file)) return { name, text: readText(file, name) };
  const misnamed = name.replace(/yaml$/, 'yml');
  if (!fs.existsSync(path.join(root, misnamed))) return null;
  throw new LokiError(`There is a ${misnamed}, but Loki reads loki.yaml.`, `Rename it: mv ${misnamed} ${name}`);
}

/** The settings for someone in `folder`: every loki.yaml of the checkout from the root down to there. */
export function loadConfig(root: string, folder = '.'): Config {
  const files = configFilesFor(folder).flatMap((name) => readConfigFile(root, name) ?? []);
  const config = mergeConfigs(files, root);
  if (config.sandbox !== 'off') refuseGuardedFolders(root, path.join(root, '.git'), config);
  return config;
}

export function refuseGuardedFolders(root: string, gitDir: string, { checks }: Config): void {
  if (checks.writable.length === 0) return;
  const real = (place: string): string => realPath(place) ?? place;
  const guarded = guardedPlaces(root, gitDir).map(real);
  for (const [index, folder] of configuredPaths(root, checks.writable).map(real).entries()) {
    const place = guarded.find((other) => isWithin(folder, other) || isWithin(other, folder));
    if (!place) continue;
    throw new LokiError(
      `${CONFIG_FILE}: checks.writable names ${checks.writable[index]}, which would let tests change ${place}.`,
      "Name a folder apart from the repository and Loki's own. Tests can always write in their checkout.",
    );
  }
}

/** The warning that a config's sandbox setting calls for. Throws if it cannot be met. */
export function sandboxWarning({ sandbox }: Config): string | null {
  const found = sandbox === 'off' ? null : probeSandbox();
  if (!found || !('cause' in found)) return null;
  if (sandbox === 'required') {
    throw new LokiError(`${CONFIG_FILE} requires a sandbox, and there is none: ${found.cause}.`, found.remedy);
  }
  const risk = `Agents and tests run with your rights; \`sandbox: off\` in ${CONFIG_FILE} accepts that.`;
  return `There is no sandbox: ${found.cause}. ${risk} ${found.remedy}`;
}

import fs from 'node:fs';
import path from 'node:path';
import { writableFolders } from '../checks/enclosure.ts';
import { type Config, configSchema } from '../core/config.ts';
import { LokiError } from '../core/errors.ts';
import { leavesRepository } from '../core/paths.ts';
import { guardedPlaces } from '../system/sandbox/confine.ts';
import { isWithin, realPath } from '../system/sandbox/layout.ts';
import { probeSandbox } from '../system/sandbox/probe.ts';
import { readText } from '../system/text-file.ts';
import { parseYaml } from './yaml-file.ts';

export const CONFIG_FILE = 'loki.yaml';

export function parseConfig(text: string): Config {
  const config = parseYaml(text, configSchema, CONFIG_FILE, 'configuration');
  const outside = config.checks.copy.find(leavesRepository);
  if (outside)
    throw new LokiError(
      `${CONFIG_FILE}: checks.copy names ${outside}, outside the repository.`,
      'Give paths from its root.',
    );
  return config;
}

export function loadConfig(root: string): Config {
  const file = path.join(root, CONFIG_FILE);
  if (fs.existsSync(file)) {
    const config = parseConfig(readText(file, CONFIG_FILE));
    if (config.sandbox !== 'off') refuseGuardedFolders(root, path.join(root, '.git'), config);
    return config;
  }
  if (fs.existsSync(path.join(root, 'loki.yml'))) {
    throw new LokiError('There is a loki.yml, but Loki reads loki.yaml.', 'Rename it: mv loki.yml loki.yaml');
  }
  return parseConfig('');
}

export function refuseGuardedFolders(root: string, gitDir: string, { checks }: Config): void {
  if (checks.writable.length === 0) return;
  const real = (place: string): string => realPath(place) ?? place;
  const guarded = guardedPlaces(root, gitDir).map(real);
  for (const [index, folder] of writableFolders(root, checks).map(real).entries()) {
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

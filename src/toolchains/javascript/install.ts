import type { InstallSupport } from '../project.ts';
import { nodeModules } from './node-modules.ts';
import { parsePackageJson } from './package-json.ts';

const DEPENDENCY_KEYS = [
  ...['name', 'version', 'workspaces', 'overrides', 'resolutions', 'peerDependenciesMeta'],
  ...['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'],
];

/** bun.lockb is left out: it is binary, so Loki cannot see what it would download. */
const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock'];

export const install: InstallSupport = {
  settingsFiles:
    /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|bunfig\.toml|binding\.gyp|patches\/.*|.*\.(tgz|tar\.gz|prisma))$/,
  withNewDependencies(name, old, now) {
    if (name !== 'package.json') return LOCKFILES.includes(name) ? now : null;
    const changed = parsePackageJson(now);
    const dependencies = DEPENDENCY_KEYS.map((key) => [key, changed?.[key]]);
    return JSON.stringify({ ...parsePackageJson(old), ...Object.fromEntries(dependencies) }, null, 2);
  },
  withoutScripts: {
    npm_config_ignore_scripts: 'true',
    pnpm_config_ignore_scripts: 'true',
    YARN_ENABLE_SCRIPTS: 'false',
  },
  preferCache: { npm_config_prefer_offline: 'true', pnpm_config_prefer_offline: 'true' },
  copying: nodeModules,
};

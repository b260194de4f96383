import os from 'node:os';
import path from 'node:path';
import { lokiHome, shipped, workHomes } from '../paths.ts';
import { compilerCaches, trustedCaches } from './caches.ts';
import { createHome } from './home.ts';
import { accessAt, arrange, isShown, isWithin, type Layout, realPath } from './layout.ts';
import { listeningSockets, personalFolders, privatePlaces } from './private-places.ts';
import type { Mechanism } from './probe.ts';
import { neededBy } from './programs.ts';
import { registryCertificates } from './registries.ts';
import { checkouts, objectStores } from './repository.ts';
import type { Policy, Sandbox } from './sandbox.ts';
import { toolchainFolders } from './toolchains.ts';
import { broadFolders, holdsAny } from './user-folders.ts';

export interface SandboxSettings {
  root: string;
  gitDir: string;
  /** Where the tools that run in this sandbox keep their caches. */
  caches: string;
  /** Where the configured agents keep their logins, beyond the usual places. */
  logins: string[];
  /** The files and folders that the user's settings name. Every process may read them. */
  named: string[];
}

type Environment = Record<string, string | undefined>;

/** Variables that name what a toolchain reads. */
const READ_BY_TOOLS =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|PIP_(CERT|FIND_LINKS)|GIT_SSL_CAINFO|npm_config_(cafile|nodedir)|JAVA_HOME|GOROOT|SDKROOT|DEVELOPER_DIR|(DY)?LD_LIBRARY_PATH)$/i;
const OF_SYSTEM = ['/etc/resolv.conf', '/run/current-system', '/run/opengl-driver'];

/** Without a mechanism, processes still get private homes. */
export function confine(mechanism: Mechanism | null, around: SandboxSettings): Sandbox {
  return {
    name: mechanism?.name ?? null,
    caches: around.caches,
    wrap: (argv, env, policy) => [...(mechanism?.prefix(layoutFor(around, env, policy)) ?? []), ...argv],
    createHome: (folder) => createHome(folder, around.caches),
  };
}

/** The places that no policy and no setting opens as a whole. */
export const guardedPlaces = (root: string, gitDir: string): string[] => [
  ...checkouts(root, gitDir),
  gitDir,
  lokiHome(),
  ...workHomes(),
];

function layoutFor(around: SandboxSettings, env: Environment, policy: Policy): Layout {
  const { root, gitDir, caches } = around;
  const scratch = ['/tmp', '/var/tmp', os.tmpdir()];
  const personal = personalFolders(root);
  const guarded = guardedPlaces(root, gitDir);
  const secret = [...privatePlaces(), ...around.logins];
  const { rules: bare } = arrange([['hidden', [...scratch, ...personal, ...guarded, ...secret]]]);
  const isHidden = (place: string): boolean => !isShown(accessAt(bare, place));

  // A link that a process left in its own folders must not show the next one what it points to.
  const own = [policy.cwd, ...policy.writable, caches, compilerCaches(caches)];
  const isPlanted = (place: string): boolean => own.some((folder) => place !== folder && isWithin(place, folder));
  const isGiven = (place: string): boolean => path.isAbsolute(place) && !isPlanted(place);

  const isAskedFor = (folder: string): boolean => policy.readable.some((place) => isWithin(folder, place));
  const searched = (env.PATH ?? '').split(path.delimiter).filter((folder) => isGiven(folder) && !isAskedFor(folder));
  const tools = [...toolFiles(env).filter(isGiven), ...neededByPath(searched, root, isHidden)];
  const asked = [...policy.readable, ...around.named].filter(isGiven);
  const wishes: Parameters<typeof arrange>[0] = [
    ['hidden', personal],
    ['read', tools],
    ['hidden', secret],
    ['read', [...asked, ...neededBy((policy.programs ?? []).filter(isGiven), isHidden)]],
    ['read', [policy.cwd, ...objectStores(root, gitDir)]],
    ['scratch', scratch],
    [policy.network ? 'write' : 'read', [caches]],
    ['write', [...policy.writable.filter(isGiven), compilerCaches(caches)]],
    ['hidden', guarded],
  ];
  const { rules } = arrange(wishes);
  const sockets = listeningSockets().filter((place) => accessAt(rules, realPath(place) ?? '/tmp') === 'read');
  const layout = arrange([...wishes, ['hidden', sockets]]);
  const cacheRule = policy.hasLogins && layout.rules.find(({ place }) => place === realPath(caches));
  if (cacheRule) cacheRule.source = trustedCaches(caches);
  return { ...layout, cwd: policy.cwd, network: policy.network };
}

/** Toolchains, and the files that their settings name. */
function toolFiles(env: Environment): string[] {
  const named = Object.entries(env).flatMap(([name, value = '']) =>
    READ_BY_TOOLS.test(name) ? value.split(path.delimiter) : [],
  );
  const broad = broadFolders();
  const places = [shipped('kit'), ...OF_SYSTEM, ...toolchainFolders(), ...registryCertificates(), ...named];
  return places.filter((place) => !holdsAny(place, broad));
}

const neededByPaths = new Map<string, string[]>();

/** A PATH holds thousands of programs, so each is looked through once. */
function neededByPath(folders: string[], root: string, isHidden: (place: string) => boolean): string[] {
  const key = JSON.stringify([folders, root, os.homedir()]);
  const needed = neededByPaths.get(key) ?? neededBy([...folders, process.execPath], isHidden);
  neededByPaths.set(key, needed);
  return needed;
}

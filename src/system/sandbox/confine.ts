import os from 'node:os';
import path from 'node:path';
import { lokiHome, shipped, workHomes } from '../paths.ts';
import { compilerCaches, trustedCaches } from './caches.ts';
import { accessAt, arrange, isShown, isWithin, type Layout, realPath } from './layout.ts';
import { listeningSockets, personalFolders, privatePlaces } from './private-places.ts';
import type { Mechanism } from './probe.ts';
import { neededBy, type ProgramLayout } from './programs.ts';
import { checkouts, objectStores } from './repository.ts';
import { FIXED_HOME, type Policy, type Sandbox } from './sandbox.ts';
import { shortTempOf } from './short-temp.ts';
import { broadFolders, holdsAny } from './user-folders.ts';

export interface SandboxSettings {
  root: string;
  gitDir: string;
  /** Where the tools that run in this sandbox keep their caches. */
  caches: string;
  /** The files that hold the logins of agents and registries. They are hidden. */
  logins: string[];
  /** The files and folders that the user's settings name. Every process may read them. */
  named: string[];
  /** The files and folders that toolchains need, for a process with these variables. */
  toolFiles(env: Environment): string[];
  /** How the toolchains' programs are installed, so that a program is shown with all that it needs. */
  programLayouts: readonly ProgramLayout[];
}

type Environment = Record<string, string | undefined>;

const OF_SYSTEM = ['/etc/resolv.conf', '/run/current-system', '/run/opengl-driver'];

/** Without a mechanism, commands run as they are. */
export function confine(mechanism: Mechanism | null, around: SandboxSettings): Sandbox {
  return {
    name: mechanism?.name ?? null,
    caches: around.caches,
    withCaches: (caches) => confine(mechanism, { ...around, caches, named: [...around.named, around.caches] }),
    wrap: (argv, env, policy) => [...(mechanism?.prefix(layoutFor(around, env, policy)) ?? []), ...argv],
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
  const tools = [...toolFiles(around, env).filter(isGiven), ...neededByPath(searched, around, isHidden)];
  const asked = [...policy.readable, ...around.named].filter(isGiven);
  const temp = policy.writable.map(shortTempOf).filter((folder) => folder === env.TMPDIR);
  const wishes: Parameters<typeof arrange>[0] = [
    ['hidden', personal],
    ['read', tools],
    ['hidden', secret],
    ['read', [...asked, ...neededBy((policy.programs ?? []).filter(isGiven), isHidden, around.programLayouts)]],
    ['read', [policy.cwd, ...objectStores(root, gitDir), compilerCaches(caches)]],
    ['scratch', scratch],
    [policy.network ? 'write' : 'read', [caches]],
    ['write', [...policy.writable.filter(isGiven), ...temp]],
    ['hidden', guarded],
  ];
  const { rules } = arrange(wishes);
  const sockets = listeningSockets().filter((place) => accessAt(rules, realPath(place) ?? '/tmp') === 'read');
  const layout = arrange([...wishes, ['hidden', sockets]]);
  const cacheRule = policy.hasLogins && layout.rules.find(({ place }) => place === realPath(caches));
  if (cacheRule) cacheRule.source = trustedCaches(caches);
  if (policy.home) layout.rules.push({ place: FIXED_HOME, access: 'write', source: policy.home });
  return { ...layout, cwd: policy.cwd, network: policy.network && !policy.ports, ports: policy.ports };
}

/** What programs need in order to run. A path that would show a whole home, or the like, is left out. */
function toolFiles(around: SandboxSettings, env: Environment): string[] {
  const broad = broadFolders();
  return [shipped('kit'), ...OF_SYSTEM, ...around.toolFiles(env)].filter((place) => !holdsAny(place, broad));
}

const neededByPaths = new Map<string, string[]>();

/** A PATH holds thousands of programs, so each is looked through once. */
function neededByPath(
  folders: string[],
  { root, programLayouts }: SandboxSettings,
  isHidden: (place: string) => boolean,
): string[] {
  const key = JSON.stringify([folders, root, os.homedir()]);
  const needed = neededByPaths.get(key) ?? neededBy([...folders, process.execPath], isHidden, programLayouts);
  neededByPaths.set(key, needed);
  return needed;
}

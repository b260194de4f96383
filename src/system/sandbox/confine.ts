import os from 'node:os';
import path from 'node:path';
import { lokiHome, shipped } from '../places.ts';
import { furnishHome, toolchains } from './home.ts';
import { accessAt, arrange, isShown, isWithin, type Layout, realPath } from './layout.ts';
import { listeningSockets, privatePlaces } from './private-places.ts';
import type { Mechanism } from './probe.ts';
import { installation, neededBy } from './programs.ts';
import { checkouts, objectStores } from './repository.ts';
import type { Policy, Sandbox } from './sandbox.ts';

export interface Surroundings {
  root: string;
  gitDir: string;
  /** Where the tools that run in this sandbox keep their caches. All of them can write there. */
  caches: string;
  /** Where the configured agents keep their logins, beyond the usual places. */
  logins: string[];
}

type Environment = Record<string, string | undefined>;

/** Variables that name what a toolchain reads. */
const READ_BY_TOOLS =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|PIP_(CERT|FIND_LINKS)|GIT_SSL_CAINFO|npm_config_cafile|JAVA_HOME|GOROOT)$/i;
const OF_SYSTEM = ['/etc/resolv.conf', '/run/current-system', '/run/opengl-driver'];

/** Without a mechanism, processes still get private homes. */
export function confine(mechanism: Mechanism | null, around: Surroundings): Sandbox {
  return {
    name: mechanism?.name ?? null,
    wrap: (argv, env, policy) => [...(mechanism?.prefix(layoutFor(around, env, policy)) ?? []), ...argv],
    furnishHome: (folder) => furnishHome(folder, around.caches),
  };
}

/** The places that no policy and no setting opens as a whole. */
export const guardedPlaces = (root: string, gitDir: string): string[] => [
  ...checkouts(root, gitDir),
  gitDir,
  lokiHome(),
];

function layoutFor({ root, gitDir, caches, logins }: Surroundings, env: Environment, policy: Policy): Layout {
  const scratch = ['/tmp', '/var/tmp', os.tmpdir()];
  const [guarded, secret] = [guardedPlaces(root, gitDir), [...privatePlaces(), ...logins]];
  const { rules: bare } = arrange([['hidden', [...scratch, ...guarded, ...secret]]]);
  const isHidden = (place: string): boolean => !isShown(accessAt(bare, place));

  // A link that a process left in its own folders must not show the next one what it points to.
  const own = [policy.cwd, ...policy.writable, caches];
  const isPlanted = (place: string): boolean => own.some((folder) => place !== folder && isWithin(place, folder));
  const isGiven = (place: string): boolean => path.isAbsolute(place) && !isPlanted(place);

  const searched = (env.PATH ?? '').split(path.delimiter).filter(isGiven);
  const tools = [
    ...[os.homedir(), shipped('kit'), ...OF_SYSTEM, ...installation(process.execPath)],
    ...Object.values(toolchains()),
    ...Object.entries(env).flatMap(([name, value = '']) => (READ_BY_TOOLS.test(name) && isGiven(value) ? value : [])),
    ...neededBy(searched, isHidden),
  ];
  const asked = policy.readable.filter(isGiven).flatMap((place) => [place, ...installation(realPath(place) ?? place)]);
  const wishes: Parameters<typeof arrange>[0] = [
    ['read', tools],
    ['hidden', secret],
    ['read', [...asked, policy.cwd, ...objectStores(root, gitDir)]],
    ['scratch', scratch],
    ['write', [...policy.writable.filter(isGiven), caches]],
    ['hidden', guarded],
  ];
  const { rules } = arrange(wishes);
  const sockets = listeningSockets().filter((place) => accessAt(rules, realPath(place) ?? '/tmp') === 'read');
  return { ...arrange([...wishes, ['hidden', sockets]]), cwd: policy.cwd, network: policy.network };
}

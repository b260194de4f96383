import { LokiError } from '../core/errors.ts';

type Env = Record<string, string | undefined>;

/** A GitHub that the user has configured, with the one token that is meant for it. */
export interface Host {
  /** As in a web address or a git remote, without a port. */
  name: string;
  api: string;
  token: string | null;
  /** The variable that holds its token, or should. */
  variable: string;
}

const PUBLIC = 'github.com';
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

const isCloud = (name: string): boolean => name === PUBLIC || name.endsWith('.ghe.com');

function addressIn(env: Env, variable: string): URL | null {
  const value = env[variable]?.trim();
  if (!value) return null;
  const text = value.includes('://') ? value : `https://${value}`;
  const url = URL.canParse(text) ? new URL(text) : null;
  const isPrivate = url?.protocol === 'https:' || (url?.protocol === 'http:' && LOOPBACK.test(url.hostname));
  if (url && isPrivate && !url.username && !url.password) return url;
  throw new LokiError(`${variable} is not an https address.`, 'Set it like https://github.example.com, or unset it.');
}

/**
 * The configured hosts, the default first. GH_HOST is the `gh` command's setting, and GITHUB_API_URL is set by GitHub
 * Actions.
 */
function knownHosts(env: Env): Host[] {
  const chosen = addressIn(env, 'GH_HOST');
  const api = addressIn(env, 'GITHUB_API_URL');
  const ofGh = chosen && {
    name: chosen.hostname,
    api: isCloud(chosen.hostname) ? `https://api.${chosen.host}` : `${chosen.origin}/api/v3`,
  };
  const ofActions = api && {
    name: addressIn(env, 'GITHUB_SERVER_URL')?.hostname ?? api.hostname.replace(/^api\./, ''),
    api: api.href.replace(/\/+$/, ''),
  };
  const places = [ofGh, ofActions, { name: PUBLIC, api: `https://api.${PUBLIC}` }].filter((place) => place !== null);
  const cloud = places.find(({ name }) => isCloud(name));
  const server = places.find(({ name }) => !isCloud(name));
  const owners = {
    GH_ENTERPRISE_TOKEN: server,
    GITHUB_ENTERPRISE_TOKEN: server,
    GH_TOKEN: cloud,
    GITHUB_TOKEN: ofActions ?? cloud,
  };
  return places.map((place) => {
    const own = Object.entries(owners).flatMap(([variable, owner]) => (owner?.name === place.name ? [variable] : []));
    const variable = own.find((name) => env[name]?.trim()) ?? own[0] ?? `GH_TOKEN, with GH_HOST=${place.name},`;
    const token = env[variable]?.trim() || null;
    // Node would reject such a header with an error that quotes the token.
    if (token && /[^!-~]/.test(token))
      throw new LokiError(`${variable} holds more than a token.`, 'Set it to the token alone.');
    return { ...place, token, variable };
  });
}

/** Null for a host that the user has not configured. Loki sends such a host no request, and so no token. */
export function findHost(name: string | null, env: Env = process.env): Host | null {
  const wanted = name?.toLowerCase().replace(/^(www|ssh)\.(?=github\.com$)/, '');
  return knownHosts(env).find((host) => wanted === undefined || host.name === wanted) ?? null;
}

export function requireHost(name: string | null, env: Env = process.env): Host {
  const host = findHost(name, env);
  if (host) return host;
  throw new LokiError(
    `${name} is not a GitHub that you have set up, so Loki did not contact it.`,
    `If it is your GitHub Enterprise, set GH_HOST=${name} and its token.`,
  );
}

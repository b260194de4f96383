// What no sandboxed process may read or reach.
import fs from 'node:fs';
import path from 'node:path';
import { listFolder, readIfExists } from '../files.ts';
import { expandHome, homes, inHome } from './user-folders.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** These lie in caches that people name in `checks.writable`. */
const LOGINS_IN_CACHES = words(`.m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .gem/credentials
  .composer/auth.json .bundle/config .cache/huggingface/token .cache/huggingface/stored_tokens`);
const OF_MACHINE = words(`/run /var/run /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private
  /etc/kubernetes /etc/rancher /var/lib/docker /var/lib/containers /mnt/wsl /mnt/wslg /mnt/c/Users`);
const NAMED_BY = words(`SSH_AUTH_SOCK GNUPGHOME XDG_RUNTIME_DIR XAUTHORITY KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR NETRC
  AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG
  AZURE_CONFIG_DIR CLAUDE_CONFIG_DIR CODEX_HOME CLINE_DIR CLINE_DATA_DIR CLINE_PROVIDER_SETTINGS_PATH OPENCODE_CONFIG
  OPENCODE_CONFIG_DIR PASSWORD_STORE_DIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME`);
/** Where servers keep their sites and data, and where other disks are mounted. */
const DATA_FOLDERS = words('/srv /data /mnt /media /Volumes /var/www /var/backups /var/mail /var/log');
const SYSTEM_FOLDER = /^\/(opt|var|var\/lib|usr|usr\/(local|lib|share)|etc|nix|bin|sbin|lib|lib64|dev)?$/;

/**
 * The folders that hold people's own files: every home, the data folders, and the folder around the repository, where
 * other projects lie. A process sees only the parts of them that something else shows.
 */
export const personalFolders = (root: string): string[] =>
  [...homes(), '/home', '/Users', '/root', ...DATA_FOLDERS, path.dirname(root)].filter(
    (folder) => !SYSTEM_FOLDER.test(folder),
  );

/** Keys and logins that may lie outside those folders, or inside a part that is shown. */
export function privatePlaces(): string[] {
  return [
    ...LOGINS_IN_CACHES.map((name) => inHome(name)),
    ...OF_MACHINE,
    ...listFolder('/etc/ssh').flatMap((name) => (name.endsWith('_key') ? `/etc/ssh/${name}` : [])),
    ...placesNamedBy(process.env),
  ];
}

/** The private places that these variables have moved. */
export function placesNamedBy(env: Record<string, string | undefined>): string[] {
  return NAMED_BY.flatMap((name) => env[name]?.split(path.delimiter) ?? [])
    .map(expandHome)
    .filter((place) => path.isAbsolute(place) && !place.startsWith('/dev/'));
}

/** A read-only mount does not stop a connection, so each Unix socket that is listening is hidden, wherever it lies. */
export function listeningSockets(): string[] {
  const table = readIfExists('/proc/net/unix') ?? '';
  const bound = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, place = '']) => place));
  return [...bound].filter(
    (place) => fs.existsSync(place) && fs.statSync(place, { throwIfNoEntry: false })?.isSocket(),
  );
}

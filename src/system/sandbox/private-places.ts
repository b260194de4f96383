// What no sandboxed process may read or reach.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hasCode } from '../errors.ts';
import { listFolder, readIfExists } from '../files.ts';
import { registrySettings } from './home.ts';

const words = (text: string): string[] => text.trim().split(/\s+/);

const IN_HOME = [
  ...words('.ssh .gnupg .pki .password-store .1password .Xauthority .ICEauthority .dbus .env .envrc .secrets'),
  ...words('.aws .azure .gcloud .gsutil .boto .s3cfg .oci .kube .minikube .docker .colima .lima .orbstack .fly'),
  ...words('.terraform.d .terraformrc .pulumi/credentials.json .vault-token .databrickscfg .wrangler .netlify .kaggle'),
  ...words('.git-credentials .gitconfig .netrc .authinfo .pgpass .my.cnf .pypirc .gem/credentials .sentryclirc'),
  ...words('.m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .composer/auth.json .bundle/config'),
  ...words('.claude .claude.json .codex .cline .gemini .qwen .copilot .cursor .continue .codeium .aider'),
  ...words('.claude.json.backup .aider.conf.yml .ollama/id_ed25519 .huggingface .vscode-server/data'),
  ...words('.mozilla .thunderbird .var/app snap .cache/mozilla .cache/google-chrome .cache/chromium'),
  ...words('.cache/huggingface/token .cache/huggingface/stored_tokens'),
  // People export keys in these, and type them at prompts.
  ...words('.bashrc .bash_profile .profile .zshrc .zshenv .zprofile .bash_history .zsh_history .python_history'),
  ...words('.node_repl_history .psql_history .mysql_history .viminfo'),
  ...words('Library/Keychains Library/Cookies Library/Safari Library/Mail Library/Messages Library/Containers'),
  ...['Library/Application Support', 'Library/Group Containers'],
];
const IN_DATA = words('keyrings kwalletd opencode fish atuin containers com.vercel.cli uv/credentials');
const OF_MACHINE = words(`/run /var/run /etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private
  /etc/kubernetes /etc/rancher /var/lib/docker /var/lib/containers /mnt/wsl /mnt/wslg /mnt/c/Users`);
const NAMED_BY = words(`SSH_AUTH_SOCK GNUPGHOME XDG_RUNTIME_DIR XAUTHORITY KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR NETRC
  AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE GOOGLE_APPLICATION_CREDENTIALS CLOUDSDK_CONFIG
  AZURE_CONFIG_DIR CLAUDE_CONFIG_DIR CODEX_HOME CLINE_DIR CLINE_DATA_DIR CLINE_PROVIDER_SETTINGS_PATH OPENCODE_CONFIG
  OPENCODE_CONFIG_DIR PASSWORD_STORE_DIR`);

function homes(): string[] {
  try {
    return [...new Set([os.homedir(), os.userInfo().homedir])];
  } catch (error) {
    // A container's user often has no account.
    if (hasCode(error, 'ERR_SYSTEM_ERROR')) return [os.homedir()];
    throw error;
  }
}

/** Nearly every program keeps its logins in ~/.config, so all of that is hidden. */
export function privatePlaces(): string[] {
  const inHome = [...IN_HOME, '.config', ...IN_DATA.map((name) => `.local/share/${name}`)];
  return [
    ...homes().flatMap((home) => inHome.map((name) => path.join(home, name))),
    ...Object.values(registrySettings()),
    ...OF_MACHINE,
    ...listFolder('/etc/ssh').flatMap((name) => (name.endsWith('_key') ? `/etc/ssh/${name}` : [])),
    ...placesNamedBy(process.env),
  ];
}

/** The private places that these variables have moved. */
export function placesNamedBy(env: Record<string, string | undefined>): string[] {
  const named = [...NAMED_BY, 'XDG_CONFIG_HOME'].flatMap((name) => env[name]?.split(path.delimiter) ?? []);
  return [...named, ...IN_DATA.map((name) => path.join(env.XDG_DATA_HOME ?? '', name))]
    .map((place) => place.replace(/^~(?=\/)/, os.homedir))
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

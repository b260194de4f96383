import fs from 'node:fs';
import path from 'node:path';
import { isManifest } from '../../core/checks/file-roles.ts';
import { COMMAND_NAMES, type Commands } from '../../core/config/config.ts';
import { LokiError } from '../../core/errors.ts';
import { foldersDownTo } from '../../core/paths.ts';
import { listFolder } from '../../system/files.ts';
import { Repo } from '../../system/git/repo.ts';
import { detectCommands } from '../../toolchains/detect.ts';
import { CONFIG_FILE } from '../setup/config-file.ts';
import { startFolder } from '../setup/start-folder.ts';

function template(detected: Commands): string {
  const found = COMMAND_NAMES.flatMap((name) => (detected[name] ? [`#   ${name}: ${detected[name]}`] : []));
  return `# Loki's settings. Every key is optional, and a run freezes them when it starts.

# The agents to drive, in failover order. By default, those of claude, codex, opencode, cline and aider on your PATH.
# agents:
#   - type: claude
#   - type: codex
#   - type: acp
#     run: [gemini, --acp]
#     env: [GEMINI_API_KEY]
#   - type: command
#     run: [node, agent.mjs]
#   - type: manual # you carry each prompt to a chat, and its reply back

# setup, build, types, lint and test. By default they are detected${found.length > 0 ? ', here as:' : '.'}
# commands:
${found.join('\n') || '#   test: npm test'}

# What your tests need in a clean checkout: environment variables, and ignored files.
# checks:
#   env: [DATABASE_URL]
#   copy: [.env.test]

# How your product starts, if Loki does not find out. \`app: false\` says that there is none.
# app:
#   start: npm start
#   pages: [/, /login]
#   services: [redis-server]

# A run stops and asks you when it reaches one of these.
limits:
  budget: 50 # US dollars
  calls: 300
  hours: 12
`;
}

/** Every line is a comment, because any value set here would override the root's loki.yaml. */
const PACKAGE_TEMPLATE = `# Loki's settings for this package. They are merged over the root's loki.yaml when you start Loki here.
# Maps merge key by key. A list or any other value replaces the root's.

# setup, build, types, lint and test. These run in this folder.
# commands:
#   test: npm test

# What your tests need in a clean checkout. Paths start from this folder.
# checks:
#   env: [DATABASE_URL]
#   copy: [.env.test]

# limits:
#   budget: 10 # US dollars
`;

/** The nearest folder, from `cwd` upwards, that has a manifest such as package.json. Otherwise the root. */
function packageAt(root: string, cwd: string): string {
  const folders = foldersDownTo(startFolder(root, cwd)).map((folder) => path.join(root, folder));
  return folders.findLast((folder) => listFolder(folder).some(isManifest)) ?? root;
}

export async function init(cwd: string): Promise<{ file: string }> {
  const repo = await Repo.find(cwd);
  const folder = repo ? packageAt(repo.root, cwd) : cwd;
  const file = path.join(folder, CONFIG_FILE);
  if (fs.existsSync(file))
    throw new LokiError(
      `${file} exists already, and was left as it is.`,
      'Edit it, or delete it first. `loki doctor` checks it.',
    );
  const head = await repo?.resolve('HEAD');
  const isPackage = repo !== null && folder !== repo.root;
  const text = isPackage ? PACKAGE_TEMPLATE : template(repo && head ? await detectCommands(repo, head) : {});
  fs.writeFileSync(file, text, { flag: 'wx' });
  return { file };
}

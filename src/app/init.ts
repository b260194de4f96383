import fs from 'node:fs';
import path from 'node:path';
import { detectCommands } from '../checks/detect.ts';
import { COMMAND_NAMES, type Commands } from '../core/config.ts';
import { LokiError } from '../core/errors.ts';
import { Repo } from '../system/repo.ts';
import { CONFIG_FILE } from './config-file.ts';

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

# setup, build, types, lint and test. By default they are detected${found.length > 0 ? ', here as:' : '.'}
# commands:
${found.join('\n') || '#   test: npm test'}

# What your tests need in a clean checkout: environment variables, and ignored files.
# checks:
#   env: [DATABASE_URL]
#   copy: [.env.test]

# A run stops and asks you when it reaches one of these.
limits:
  budget: 50 # US dollars
  calls: 300
  hours: 12
`;
}

export async function init(cwd: string): Promise<{ file: string }> {
  const repo = await Repo.find(cwd);
  const file = path.join(repo?.root ?? cwd, CONFIG_FILE);
  if (fs.existsSync(file))
    throw new LokiError(
      `${file} exists already, and was left as it is.`,
      'Edit it, or delete it first. `loki doctor` checks it.',
    );
  const head = await repo?.resolve('HEAD');
  fs.writeFileSync(file, template(repo && head ? await detectCommands(repo, head) : {}), { flag: 'wx' });
  return { file };
}

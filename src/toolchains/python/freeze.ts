import { stringify } from 'smol-toml';
import type { Freezer } from '../project.ts';
import { parseToml, restore } from '../shared/project-files.ts';

const TOOLS = 'pytest coverage tox ruff mypy pyright basedpyright ty pylint flake8 black isort poe taskipy';
const SETTINGS = [
  ...TOOLS.split(' ').map((tool) => `tool.${tool}`),
  'tool.pdm.scripts',
  'project.entry-points.pytest11',
];

export const freezePyproject: Freezer = (oldText, nowText, oldFiles) => {
  // A new file can still hold settings for code that was there.
  if (oldText === null && !oldFiles.some((file) => file.endsWith('.py'))) return null;
  const old = parseToml(oldText ?? '');
  const now = parseToml(nowText ?? '');
  return old && now && restore(old, now, SETTINGS) ? `${stringify(now)}\n` : null;
};

// The agents and skills that the last run had, so that `doctor` can tell what has changed.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { AGENT_TYPES } from '../../core/config/agent-config.ts';
import type { Config } from '../../core/config/config.ts';
import type { Skill } from '../../memory/skills.ts';
import { findProgram, parseJson, readIfExists, replaceFile, sha256 } from '../../system/files.ts';

const inventorySchema = z.object({
  format: z.literal(1),
  items: z.record(z.string(), z.object({ mark: z.string(), version: z.string().optional() })),
});
type Items = z.output<typeof inventorySchema>['items'];

const PROGRAMS = AGENT_TYPES.filter((type) => !['acp', 'command', 'manual'].includes(type));

const inventoryFile = (root: string): string => path.join(root, '.loki', 'last-run.json');

function packageVersion(file: string): string | undefined {
  const folder = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0];
  const { version } = Object(folder && parseJson(readIfExists(path.join(folder, 'package.json')) ?? ''));
  return typeof version === 'string' ? version : undefined;
}

/** Fingerprints an agent by its program file and its script. Asking for its version would mean starting it. */
function agentItem(root: string, [program = '', script]: readonly string[]): Items[string] | null {
  const found = findProgram(program.includes('/') ? path.resolve(root, program) : program);
  if (!found) return null;
  const file = fs.realpathSync(found);
  const { size, mtimeMs } = fs.statSync(file);
  const source = script && /^\S{1,200}\.\w+$/.test(script) ? path.resolve(root, script) : '';
  const content =
    source && fs.statSync(source, { throwIfNoEntry: false })?.isFile() ? sha256(fs.readFileSync(source)) : '';
  return { mark: sha256(JSON.stringify([file, size, mtimeMs, content])), version: packageVersion(file) };
}

function itemsNow(root: string, { agents }: Config, skills: readonly Skill[]): Items {
  const commands = new Map<string, string[]>(PROGRAMS.map((type) => [type, [type]]));
  for (const { run } of agents) if (run) commands.set(run.slice(0, 2).join(' '), run);
  const items: Items = {};
  for (const [name, argv] of commands) {
    const item = agentItem(root, argv);
    if (item) items[`agent ${name}`] = item;
  }
  for (const { name, hash } of skills) items[`skill ${name}`] = { mark: hash };
  return items;
}

export function saveInventory(root: string, config: Config, skills: readonly Skill[]): void {
  const inventory = { format: 1, items: itemsNow(root, config, skills) };
  replaceFile(inventoryFile(root), JSON.stringify(inventory), { durable: false });
}

/** Lists the agents and skills that changed since the last run. Null if no run has left a readable inventory. */
export function changesSinceLastRun(root: string, config: Config, skills: readonly Skill[]): string[] | null {
  const before = inventorySchema.safeParse(parseJson(readIfExists(inventoryFile(root)) ?? '')).data?.items;
  if (!before) return null;
  const now = itemsNow(root, config, skills);
  return Object.keys({ ...now, ...before }).flatMap((name) => {
    const was = before[name];
    const is = now[name];
    if (!was || !is) return [`${name} is ${is ? 'new' : 'gone'}`];
    if (was.version && is.version && was.version !== is.version)
      return [`${name} went from ${was.version} to ${is.version}`];
    return was.mark === is.mark ? [] : [`${name} has changed`];
  });
}

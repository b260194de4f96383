import { expect } from 'vitest';
import { fact, project } from './project.js';

/** Runs `loki verify` on a change to `files`, and returns the receipt's facts by their id. */
export async function factsOf(files, change, { command, checks, flags = [], env } = {}) {
  const p = project({ files, env, config: { ...(command && { commands: command }), ...(checks && { checks }) } });
  const { code, stdout, stderr } = await p.verify(change, ...flags);
  expect([0, 1, 2], stdout + stderr).toContain(code);
  const receipt = p.receipt();
  return Object.fromEntries(receipt.facts.map(({ id }) => [id, fact(receipt, id)]));
}

/** What a fact holds against the change: its problems, and the ids of its gaps. */
export const objections = ({ problems, gaps }) => [...problems, ...gaps.map(({ id }) => id)];

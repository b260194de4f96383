// On a machine without a sandbox, no agent runs until a person has chosen that. They are asked once.
import fs from 'node:fs';
import type { Config } from '../../core/config/config.ts';
import type { RunState } from '../../core/run/state.ts';
import { writeFile } from '../../system/files.ts';
import { noSandboxChoice } from '../../system/paths.ts';
import { type MissingSandbox, probeSandbox } from '../../system/sandbox/probe.ts';

/** Why there is no sandbox for these settings, unless there is one or the user has chosen to go without. */
export function unacceptedMissingSandbox({ sandbox }: Config): MissingSandbox | null {
  if (sandbox === 'off') return null;
  const found = probeSandbox();
  if ('cause' in found) return fs.existsSync(noSandboxChoice()) ? null : found;
  // The choice was about a machine without a sandbox. If this one breaks, the user is asked again.
  fs.rmSync(noSandboxChoice(), { force: true });
  return null;
}

/** Makes an answer that was given in this run hold for later ones. */
export function rememberChoice({ questions, manifest }: RunState, id: string): void {
  if (
    questions.some((question) => question.id === id && question.kind === 'sandbox' && question.answer?.choice === 'yes')
  ) {
    const text = `In run ${manifest.run} you chose to run agents without a sandbox. Delete this file to be asked again.`;
    writeFile(noSandboxChoice(), `${text}\n`);
  }
}

import path from 'node:path';
import type { Step } from '../../core/agents/agent.ts';
import { isLifecycleDocument, isLockfile, isManifest, isProse } from '../../core/checks/file-roles.ts';
import { matcher } from '../../core/paths.ts';
import { openQuestions, tipOf } from '../../core/run/state.ts';
import { clip, unique } from '../../core/text.ts';
import { readablePatch } from '../../system/git/patch.ts';
import { Halt } from '../control.ts';
import { part, quoted } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';

const MAX_CONTENT = 60_000;
const MAX_NAMES = 10_000;
const MAX_PATCH = 20_000;

export interface Delegated {
  key: string;
  step: Step;
  task: string;
  persona: string;
  from: string;
  prompt: string;
  writes: boolean;
}

/**
 * The reply that a person handed in for the `manual` agent. If there is none yet, it asks for one and halts the run.
 */
export async function delegate(run: Run, request: Delegated): Promise<string> {
  const { state } = run;
  const key = `delegation/${request.key}`;
  const answer = state.questions.find((question) => question.key === key)?.answer;
  if (answer) return answer.note;

  const payload = run.mask(
    [
      run.kit.prompt('chat', {}),
      request.prompt,
      await filesFor(run, request),
      run.kit.prompt(request.writes ? 'chat-patch' : 'chat-reply', { commit: request.from.slice(0, 12) }),
    ].join('\n'),
  );
  // Ask for one prompt at a time.
  if (!openQuestions(state).some(({ kind }) => kind === 'delegation')) {
    const about = state.tasks.has(request.task) ? request.task : null;
    const file = `.loki/runs/${state.manifest.run}/delegation.md`;
    const text = `Paste ${file} into any chat, and save its whole reply in a file. It is for the ${request.persona}${about && request.writes ? `, task ${about}` : ''}.`;
    askPerson(run, key, { kind: 'delegation', payload, about }, text);
  }
  throw new Halt({ reason: 'waiting', detail: 'A prompt waits for you to carry it to a chat.' });
}

/**
 * A chat cannot open the repository, so the prompt lists all file names. It includes a builder's earlier work and its
 * files, the changed files for a tester, the root's manifests for both, and the phases' documents that it names.
 */
async function filesFor(run: Run, { step, task, from, writes, prompt }: Delegated): Promise<string> {
  const { state, repo } = run;
  const names = [...(await repo.list(from)).keys()];
  const changed = step === 'test' ? await repo.changed(state.manifest.base, from) : [];
  const isOwn = matcher(writes ? (state.tasks.get(task)?.paths ?? []) : []);
  // A builder may not edit the tester's failing test, but must read it.
  const failing = (state.tasks.get(task)?.findings ?? []).map((id) => state.findings.get(id)?.file);
  const own = names.filter((file) => isOwn(file) || (changed.includes(file) && !isLockfile(file)));
  const isAtWork = step === 'build' || step === 'test';
  const wanted = unique([
    ...names.filter((file) => failing.includes(file)),
    // Code comes first. A long text, such as CHANGELOG, would crowd it out.
    ...own.filter((file) => path.extname(file) !== '' && !isProse(file)),
    ...names.filter((file) => isLifecycleDocument(file) && prompt.includes(`- ${file}`)),
    ...names.filter((file) => isAtWork && isManifest(file) && !file.includes('/')),
    ...own,
  ]);
  const shown: string[] = [];
  let room = MAX_CONTENT;
  for (const name of wanted) {
    const text = await repo.read(from, name);
    const fits = text !== null && text.length <= room && !text.includes('\0');
    if (fits) room -= text.length;
    shown.push(part(name, fits ? quoted('file', text) : 'It is not shown. Ask the person for it if you need it.'));
    if (room < 1000) break;
  }
  const listing = part("The repository's files", quoted('files', clip(names.join('\n'), MAX_NAMES)));
  return [...(step === 'build' ? await earlierWork(run, from) : []), listing, ...shown].join('\n');
}

/** What earlier attempts wrote is on no branch, so the person could not find it. */
async function earlierWork({ state, repo }: Run, from: string): Promise<string[]> {
  const fork = await repo.git(['merge-base', tipOf(state), from]);
  const patch = await readablePatch(repo, fork, from);
  return patch ? [part('The work so far, which the files already hold', quoted('diff', clip(patch, MAX_PATCH)))] : [];
}

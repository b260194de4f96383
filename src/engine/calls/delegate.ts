import { openQuestions, tipOf } from '../../core/run/state.ts';
import { clip } from '../../core/text.ts';
import { readablePatch } from '../../system/git/patch.ts';
import { Halt } from '../control.ts';
import { part, quoted } from '../prompts.ts';
import { askPerson, type Run } from '../run.ts';
import { type ChatCall, filesForChat } from './chat-files.ts';

const MAX_CONTENT = 60_000;
const MAX_NAMES = 10_000;
const MAX_PATCH = 20_000;

export interface Delegated extends ChatCall {
  key: string;
  persona: string;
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
      await showFiles(run, request),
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

/** The names of all files, a builder's earlier work, and as many of the needed files as fit. */
async function showFiles(run: Run, call: ChatCall): Promise<string> {
  const { repo } = run;
  const { step, from } = call;
  const names = [...(await repo.list(from)).keys()];
  const shown: string[] = [];
  let room = MAX_CONTENT;
  for (const name of await filesForChat(run, call, names)) {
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

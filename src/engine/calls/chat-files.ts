// Chooses the files that go into a prompt for a chat, which cannot open the repository.
import path from 'node:path';
import type { Step } from '../../core/agents/agent.ts';
import { isLifecycleDocument, isLockfile, isManifest, isProse, isTestFile } from '../../core/checks/file-roles.ts';
import { matcher } from '../../core/paths.ts';
import { unplannedText } from '../../core/revision/request.ts';
import { unique } from '../../core/text.ts';
import { gitMatches } from '../../system/git/git.ts';
import type { Run } from '../run.ts';

/** A planner gets all the files of a repository that has no more than this. */
const SMALL_REPOSITORY = 15;
/** A word that more files hold points to none of them. */
const MAX_FILES_WITH_WORD = 6;
const MAX_WORDS = 20;
const ENTRY_POINT = /^(src\/)?([\w-]+\/(__init__|cli)\.py|(index|main|lib|cli)\.\w+)$/;

export interface ChatCall {
  step: Step;
  task: string;
  from: string;
  prompt: string;
  writes: boolean;
}

/** The files among `names` that the call needs, the most needed first. */
export async function filesForChat(run: Run, call: ChatCall, names: readonly string[]): Promise<string[]> {
  const { step, task, prompt } = call;
  const { state } = run;
  // A builder may not edit the tester's failing test, but must read it.
  const failing = (state.tasks.get(task)?.findings ?? []).map((id) => state.findings.get(id)?.file);
  const own = await filesOfStep(run, call, names);
  const needsManifests = ['plan', 'build', 'test'].includes(step);
  return unique([
    ...names.filter((file) => failing.includes(file)),
    // Code comes first. A long text, such as CHANGELOG, would crowd it out.
    ...own.filter((file) => path.extname(file) !== '' && !isProse(file)),
    ...names.filter((file) => isLifecycleDocument(file) && prompt.includes(`- ${file}`)),
    ...names.filter((file) => needsManifests && isManifest(file) && !file.includes('/')),
    ...own,
  ]);
}

async function filesOfStep(
  run: Run,
  { step, task, from, writes }: ChatCall,
  names: readonly string[],
): Promise<string[]> {
  const { state, repo } = run;
  if (step === 'plan') return (await filesToPlanWith(run, from, names)).filter((file) => !isLockfile(file));
  const changed = step === 'test' ? await repo.changed(state.manifest.base, from) : [];
  const isWritable = matcher(writes ? (state.tasks.get(task)?.paths ?? []) : []);
  return names.filter((file) => isWritable(file) || (changed.includes(file) && !isLockfile(file)));
}

/**
 * The files that the spec names, those that hold a word which it writes as code, and the entry points. In a revision,
 * the request takes the spec's place, and the files that the run has changed come next.
 */
async function filesToPlanWith({ state, repo }: Run, from: string, names: readonly string[]): Promise<string[]> {
  if (names.length <= SMALL_REPOSITORY) return [...names];
  const text = unplannedText(state) || state.spec.text;
  const asCode = /(?<=`)[\w.]{4,}|\b\w{4,}(?=\()|\b\w+(?:_|[a-z][A-Z])\w+/g;
  const words = new Set(text.toLowerCase().match(/[\w-]{3,}/g));
  const stemOf = (file: string): string => path.parse(file).name.toLowerCase();
  const named = names.filter((file) => path.extname(file) !== '' && words.has(stemOf(file)));
  const found = named.filter(
    (file) => named.filter((one) => stemOf(one) === stemOf(file)).length <= MAX_FILES_WITH_WORD,
  );
  for (const word of unique(text.match(asCode) ?? []).slice(0, MAX_WORDS)) {
    const listed = await gitMatches(repo.root, ['grep', '-lzIwF', '--no-color', '-e', word, from]);
    const files = listed.toString().split('\0').filter(Boolean);
    if (files.length <= MAX_FILES_WITH_WORD) found.push(...files.map((file) => file.slice(from.length + 1)));
  }
  const entryPoints = names.filter((file) => ENTRY_POINT.test(file));
  const changed = (await repo.changed(state.manifest.base, from)).filter((file) => names.includes(file));
  return unique([...found, ...changed, ...entryPoints]).filter((file) => !isTestFile(file));
}

// How well one persona suits one task.
import type { Scope } from '../agents/agent.ts';
import { isDocument, isLockfile, isManifest, isProse, isTestFile } from '../checks/file-roles.ts';
import type { Persona } from '../config/persona.ts';
import { matcher, tidy } from '../paths.ts';
import type { Requirement, Task } from './plan.ts';

export interface Fit {
  persona: Persona;
  /** The persona's words that the task uses. */
  words: string[];
  /** The task's paths that lie in the persona's field. */
  paths: string[];
  relevance: number;
  isClear: boolean;
}

/** Beyond these, more words are only a longer description. */
const MAX_WORDS = 3;

const spaced = (text: string): string => ` ${(text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;

const usedIn =
  (text: string) =>
  (word: string): boolean =>
    text.includes(spaced(word)) || text.includes(`${spaced(word).trimEnd()}s `);

/** A word may be chance. A clear fit has a word and half of the paths, or three words, two of them in the title. */
export function fitOf(persona: Persona, task: Task, requirements: readonly Requirement[]): Fit {
  const account = [task.title, ...task.acceptance, ...requirements.map(({ text }) => text)].join('\n');
  const words = persona.words.filter(usedIn(spaced(account)));
  const inTitle = words.filter(usedIn(spaced(task.title))).length;
  const telling = tellingPaths(task);
  const paths = telling.filter(matcher(persona.paths));
  const share = paths.length / Math.max(1, telling.length);
  return {
    persona,
    words,
    paths,
    relevance: Math.min(words.length, MAX_WORDS) + Math.min(inTitle, MAX_WORDS) + Math.round(4 * share),
    isClear: (words.length > 0 && share >= 0.5) || (inTitle >= 2 && words.length >= MAX_WORDS),
  };
}

/** Any task brings tests, documents and manifests, so those tell its field only if it has nothing else. */
function tellingPaths(task: Task): string[] {
  const paths = task.paths.map(tidy);
  const own = paths.filter((path) => ![holdsTests, isProse, isManifest, isLockfile].some((is) => is(path)));
  return own.length > 0 ? own : paths;
}

const holdsTests = (path: string): boolean =>
  isTestFile(path) || isTestFile(`${path}/`) || /[._](test|spec)\.[^/]+$/.test(path);

const holdsDocuments = (path: string): boolean => isDocument(path) || /(^|\/)docs?(\/[^.]*)?$/.test(path);

/** The paths of a task that this scope could not write. */
export function pathsBeyond(scope: Scope, { paths, changesTests, category }: Task): string[] {
  const isWithin = {
    read: () => false,
    // The plan's own rules hold research to documents.
    documents: (path: string) => category === 'research' || holdsDocuments(path),
    tests: (path: string) => holdsTests(path) || changesTests.includes(path),
    task: () => true,
  }[scope];
  return paths.map(tidy).filter((path) => !isWithin(path));
}

// The examples in the base's docs that run as tests, and that the change edits. They are protected like any other test.
import path from 'node:path';
import { isProse, isTestFile } from '../../core/checks/file-roles.ts';
import type { Doc, Example } from '../../toolchains/language.ts';
import { LANGUAGES, languageOf, sourceOf } from '../../toolchains/languages.ts';
import { wordsOf } from '../../toolchains/shared/syntax/tokens.ts';
import type { TestCase } from '../../toolchains/shared/test-case.ts';
import { readersOfDocs } from '../change/influence.ts';
import { originsOf } from '../change/origins.ts';
import { mayHoldInlineTests } from '../change/test-files.ts';
import type { CheckContext } from '../context.ts';
import { renamesInCode } from './renames.ts';

/** A runner names a doc test after a file, and after what the docs are about. */
interface Place {
  file: string;
  owner: string;
}

export interface DocEdit {
  file: string;
  /** Where the runner reports these examples. Those of a README may appear under the code that includes it. */
  places: Place[];
  /** The base's text, with the new names of what the change renamed. */
  before: string;
  after: string;
  /** The old checks that are gone, if fewer are left and no other example took them over. */
  lostChecks: string[];
}

const HAS_CODE = /```|~~~|>>>/;

export function editedDocTests(context: CheckContext): Promise<DocEdit[]> {
  return context.once(editedDocTests, async () => {
    const edits = await editedExamples(context);
    if (edits.length === 0 || !(await context.isSetUp(context.trees.head))) return [];
    // Most examples are only for readers. Loki protects those that the runner gives results for.
    const results = (await context.run(context.trees.head, 'test'))?.tests ?? [];
    return edits.filter((edit) => results.some((test) => comesFrom(test, edit)));
  });
}

export function comesFrom({ file, path: [title = ''], isDocTest }: TestCase, { places }: DocEdit): boolean {
  if (file === null || (!isDocTest && mayHoldInlineTests(file))) return false;
  const lastNameIn = (text: string): string => wordsOf(text.replace(/<[^<>]*>/g, '')).at(-1) ?? '';
  const name = lastNameIn(title);
  const isAboutFile = name === 'crate' || wordsOf(file).includes(name);
  return places.some((place) => place.file === file && (place.owner ? lastNameIn(place.owner) === name : isAboutFile));
}

async function placesThatInclude(context: CheckContext, prose: string): Promise<Place[]> {
  const places: Place[] = [];
  for (const file of (await readersOfDocs(context)).filter((name) => languageOf(name)?.tests.docTests?.includedIn)) {
    const source = await sourceOf(context, context.trees.head, file);
    for (const { owner, path: included } of source?.language.tests.docTests?.includedIn?.(source) ?? [])
      if (path.posix.join(file, '..', included) === prose) places.push({ file, owner });
  }
  return places;
}

async function editedExamples(context: CheckContext): Promise<DocEdit[]> {
  const { onto, head } = context.trees;
  const files = context.changed.filter(
    (file) => !isTestFile(file) && (isProse(file) || languageOf(file)?.tests.docTests),
  );
  const current = new Map<string, Doc[]>();
  for (const file of files) current.set(file, await docsOf(context, head, file));
  if ([...current.values()].every((docs) => docs.length === 0)) return [];

  const [origins, renames] = await Promise.all([originsOf(context), renamesInCode(context)]);
  // `map.get` stays where only `store.get` was renamed.
  const renamed = (text: string, now: string): string =>
    text.replace(/\w+/g, (word) =>
      renames.has(word) && !wordsOf(now).includes(word) ? (renames.get(word) ?? word) : word,
    );
  const examples = [...current].flatMap(([file, docs]) => docs.flatMap(({ text }) => examplesIn(file, text)));
  const kept = new Set(examples.map(sayingOf));
  const words = new Set(examples.flatMap(({ code }) => wordsOf(code)));

  const edits: DocEdit[] = [];
  for (const [file, docs] of current) {
    const unmatched = [...docs];
    for (const old of await docsOf(context, onto, origins.get(file) ?? file)) {
      const at = unmatched.findIndex(({ owner }) => owner === renamed(old.owner, owner));
      const [now] = at < 0 ? [] : unmatched.splice(at, 1);
      if (!now) continue;
      const before = renamed(old.text, now.text);
      const [was, is] = [examplesIn(file, before), examplesIn(file, now.text)];
      if (was.every((example) => kept.has(sayingOf(example)))) continue;
      const hasFewer = checksOf(is).length < checksOf(was).length;
      const lostChecks = checksOf(was).filter((check) => hasFewer && !wordsOf(check).every((word) => words.has(word)));
      const places = [
        { file, owner: old.owner },
        { file, owner: now.owner },
        ...(isProse(file) ? await placesThatInclude(context, file) : []),
      ];
      edits.push({ file, places, before, after: now.text, lostChecks });
    }
  }
  return edits;
}

/** The docs of a file that hold some block of code, whether it runs or not. A file of prose is one doc. */
async function docsOf(context: CheckContext, tree: string, file: string): Promise<Doc[]> {
  const text = (await context.repo.read(tree, file)) ?? '';
  if (!HAS_CODE.test(text)) return [];
  if (isProse(file)) return [{ owner: '', text }];
  const source = await sourceOf(context, tree, file);
  return source?.language.tests.docTests?.docsIn(source).filter((doc) => HAS_CODE.test(doc.text)) ?? [];
}

function examplesIn(file: string, doc: string): Example[] {
  const languages = LANGUAGES.filter((language) => isProse(file) || language === languageOf(file));
  return languages.flatMap(({ tests }) => tests.docTests?.examplesIn(doc) ?? []);
}

/** The code without what a formatter may change. */
const sayingOf = ({ code }: Example): string => code.replace(/\s+|,(?=\s*[)\]}])/g, '');

const checksOf = (examples: readonly Example[]): string[] => examples.flatMap(({ checks }) => checks);

import type { Check, Gap } from '../../core/check.ts';
import { isLockfile, isTestFile } from '../../core/file-roles.ts';
import { count, listSome } from '../../core/text.ts';
import { tryGit } from '../../system/git.ts';
import type { Lab } from '../lab.ts';
import type { Secret, Text } from './scan.ts';

interface Blob {
  file: string;
  id: string;
}

const LARGEST_BINARY = 1 << 20;
const BATCH = 16 << 20;

/** The change adds no secret. Nothing that it holds can switch a rule off, and no finding quotes what it found. */
export const secrets: Check<Lab> = {
  id: 'secrets',
  stages: ['attempt', 'document', 'final'],
  async examine(lab) {
    const head = await lab.repo.list(lab.trees.head);
    const blobs = lab.changed.flatMap((file) => {
      const entry = head.get(file);
      return entry && entry.mode !== '160000' ? [{ file, id: entry.id }] : [];
    });
    const { found, skipped } = await newSecrets(lab, [...blobs, ...(await earlierVersions(lab, blobs))]);
    const present = found.filter(({ source }) => head.get(source.file)?.id === source.id);
    const weighing = (weight: Weight): Secret[] => present.filter((secret) => weightOf(secret) === weight);
    const [sure, unsure, fixtures] = [weighing('sure'), weighing('unsure'), weighing('fixture')];
    const removed = found.filter(
      (secret, at) =>
        weightOf(secret) === 'sure' &&
        !present.some(({ value }) => value === secret.value) &&
        found.findIndex(({ value }) => value === secret.value) === at,
    );
    const gaps = [...unsure.map(suspicion), ...(await Promise.all(removed.map((secret) => inHistory(lab, secret))))];
    return {
      summary:
        sure.length > 0
          ? `${count(sure.length, 'secret')} added`
          : gaps.length > 0
            ? count(gaps.length, 'possible secret')
            : `none in ${count(blobs.length - skipped.length, 'file')}`,
      applies: blobs.length > 0,
      problems: sure.map(
        (secret) =>
          `${placeOf(secret)} holds ${secret.kind}. Read it from the environment, and revoke it if it is real.`,
      ),
      gaps,
      notes: [
        ...(fixtures.length > 0 ? [`Taken for test data: ${listSome(fixtures.map(placeOf))}.`] : []),
        ...(skipped.length > 0 ? [`Large binary files were not scanned: ${listSome(skipped)}.`] : []),
      ],
    };
  },
};

type Weight = 'sure' | 'unsure' | 'fixture';

function weightOf({ form, source: { file } }: Secret): Weight {
  if (form === 'token') return 'sure';
  const isTestData = isTestFile(file) || /(^|\/)fixtures?\//.test(file);
  if (form === 'guess') return isTestData ? 'fixture' : 'unsure';
  return isTestData ? 'unsure' : 'sure';
}

const placeOf = ({ source, line }: Secret): string => `${source.file}:${line}`;

const suspicion = (secret: Secret): Gap => ({
  id: 'possible-secret',
  reason: `${placeOf(secret)} holds what may be ${secret.kind}.`,
  remedy: 'Read it from the environment, make it at run time, or use a plain placeholder such as "example-key".',
  mendIn: [secret.source.file],
});

async function inHistory({ repo, request }: Lab, secret: Secret<Text & Blob>): Promise<Gap> {
  const range = `${request.onto}..${request.head}`;
  const log = ['log', '--no-show-signature', '--reverse', '--format=%h', `--find-object=${secret.source.id}`, range];
  const commit = /^\w+/.exec(await repo.git([...log, '--']))?.[0];
  return {
    id: 'secret-in-history',
    reason: `${placeOf(secret)} held ${secret.kind} in ${commit ? `commit ${commit}` : 'a merge'}, and the branch's history still does.`,
    remedy: 'Revoke it, and squash or rewrite the branch before you push it.',
  };
}

/** What the branch's commits held on the way. In a run there is none, as only each task's last tree lands. */
async function earlierVersions({ repo, request }: Lab, latest: readonly Blob[]): Promise<Blob[]> {
  if (request.hasPlan || request.stage !== 'final') return [];
  const range = `${request.onto}..${request.head}`;
  const objects = await repo.git(['rev-list', '--objects', '--filter=object:type=blob', range, '--']);
  const known = new Set(latest.map(({ id }) => id));
  return [...objects.matchAll(/^(\w+) (.+)$/gm)].flatMap(([, id = '', file = '']) =>
    known.has(id) ? [] : { id, file },
  );
}

async function newSecrets(
  lab: Lab,
  blobs: readonly Blob[],
): Promise<{ found: Secret<Text & Blob>[]; skipped: string[] }> {
  const { scan } = await import('./scan.ts');
  const found: Secret<Text & Blob>[] = [];
  const skipped: string[] = [];
  let [batch, size] = [[] as (Text & Blob)[], 0];
  for (const [at, blob] of blobs.entries()) {
    const bytes = await lab.repo.blob(blob.id);
    if (bytes.length > LARGEST_BINARY && bytes.includes(0)) skipped.push(blob.file);
    else {
      // Without its zero bytes, a token in UTF-16 reads as any other.
      batch.push({ ...blob, text: bytes.toString('latin1').replaceAll('\0', '') });
      size += bytes.length;
    }
    if (size < BATCH && at < blobs.length - 1) continue;
    found.push(...(await scan(batch)).filter(({ form, source }) => form !== 'guess' || !isLockfile(source.file)));
    [batch, size] = [[], 0];
  }
  const old = await heldByBase(
    lab,
    found.flatMap(({ value }) => value.split('\n')),
  );
  return { found: found.filter(({ value }) => !value.split('\n').every((part) => old.includes(part))), skipped };
}

/** Those of the values that stand anywhere in the base. They go by stdin, where other users cannot see them. */
async function heldByBase({ repo, trees }: Lab, values: readonly string[]): Promise<string> {
  if (values.length === 0) return '';
  const args = ['grep', '--text', '--no-color', '--fixed-strings', '--only-matching', '-h', '-f', '-', trees.onto];
  const { code, stdout, stderr } = await tryGit(repo.root, args, { input: `${values.filter(Boolean).join('\n')}\n` });
  if (code !== 0 && code !== 1) throw new Error(`git grep failed: ${stderr.trim()}`);
  return stdout.toString();
}

import { Readable } from 'node:stream';
import type { Check, Gap } from '../../core/checks/check.ts';
import { count } from '../../core/text.ts';
import { isSubmodule } from '../../system/git/repo.ts';
import { copiedSecrets } from '../../workspace/secrets/copied.ts';
import { type Found, findSecrets, type Source, type Weight, weightOf } from '../../workspace/secrets/find.ts';
import { type Blob, commitMessages, commitThatAdded, earlierVersions } from '../change/history.ts';
import type { CheckContext } from '../context.ts';
import { noteOn } from '../failures.ts';

type Secret = Found<Source & Blob>;

/** The change adds no secret. No comment or file in it can switch a rule off, and no finding quotes what it found. */
export const secrets: Check<CheckContext> = {
  id: 'secrets',
  stages: ['attempt', 'document', 'final'],
  async run(context) {
    const head = await context.repo.list(context.trees.head);
    const blobs = context.changed.flatMap((file) => {
      const entry = head.get(file);
      return entry && !isSubmodule(entry) ? [{ file, id: entry.id }] : [];
    });
    const { found, skipped } = await newSecrets(context, [...blobs, ...(await earlierVersions(context))]);
    const present = found.filter(({ source }) => head.get(source.file)?.id === source.id);
    const weighing = (weight: Weight): Secret[] => present.filter((secret) => weightOf(secret) === weight);
    const sure = weighing('sure');
    const unsure = weighing('unsure');
    const fixtures = weighing('fixture');
    const removed = found.filter(
      (secret, at) =>
        weightOf(secret) === 'sure' &&
        secret.form !== 'marker' &&
        !present.some(({ value }) => value === secret.value) &&
        found.findIndex(({ value }) => value === secret.value) === at,
    );
    const gaps = [
      ...unsure.map(suspicion),
      ...(await Promise.all(removed.map((secret) => inHistory(context, secret)))),
      ...(await inMessages(context)),
    ];
    return {
      summary:
        sure.length > 0
          ? `${count(sure.length, 'secret')} added`
          : gaps.length > 0
            ? count(gaps.length, 'possible secret')
            : 'none found',
      applies: blobs.length > 0,
      problems: sure.map((secret) => problemOf(secret, context.request.hasPlan)),
      gaps,
      notes: [
        ...noteOn('Taken for test data', fixtures.map(placeOf), 5),
        ...noteOn('Large binary files were not scanned', skipped, 5),
      ],
    };
  },
};

const placeOf = ({ source, line }: Secret): string => `${source.file}:${line}`;

function problemOf(secret: Secret, hasPlan: boolean): string {
  const remedy = 'Read it from the environment, and revoke it if it is real.';
  // Without a plan, the marker is only in Loki's snapshot of the user's files.
  const marker = secret.form === 'marker' && hasPlan ? ' Loki has put a marker in its place, which must go too.' : '';
  return `${placeOf(secret)} holds ${secret.kind}. ${remedy}${marker}`;
}

const suspicion = (secret: Secret): Gap => ({
  id: 'possible-secret',
  reason: `${placeOf(secret)} holds what may be ${secret.kind}.`,
  remedy: 'Read it from the environment, make it at run time, or use a plain placeholder such as "example-key".',
  mendIn: [secret.source.file],
});

async function inHistory(context: CheckContext, secret: Secret): Promise<Gap> {
  return {
    id: 'secret-in-history',
    reason: `${placeOf(secret)} held ${secret.kind} in ${await commitThatAdded(context, secret.source)}, and the branch's history still does.`,
    remedy: 'Revoke it, and squash or rewrite the branch before you push it.',
  };
}

async function inMessages(context: CheckContext): Promise<Gap[]> {
  const { repo, trees, request } = context;
  const sources = (await commitMessages(context)).map(({ commit, text }) => ({
    commit,
    file: 'COMMIT_EDITMSG',
    read: () => Readable.from([Buffer.from(text)]),
  }));
  const copied = copiedSecrets(repo.root, request.project.checks.copy);
  const { found } = await findSecrets(sources, { repo, base: trees.onto, copied });
  return found
    .filter((secret) => weightOf(secret) === 'sure' && secret.form !== 'marker')
    .map(({ source, kind }) => ({
      id: 'secret-in-history',
      reason: `The message of commit ${source.commit} holds ${kind}.`,
      remedy: 'Revoke it, and reword that commit before you push the branch.',
    }));
}

async function newSecrets(
  context: CheckContext,
  blobs: readonly Blob[],
): Promise<{ found: Secret[]; skipped: string[] }> {
  const { repo, trees, request } = context;
  const sources = blobs.map((blob) => ({ ...blob, read: () => repo.chunks(blob.id) }));
  const copied = copiedSecrets(repo.root, request.project.checks.copy);
  const { found, skipped } = await findSecrets(sources, { repo, base: trees.onto, copied });
  const fresh: Secret[] = [];
  for (const secret of found) {
    // A marker is old only if the base has it in this same file.
    const before = secret.form === 'marker' ? await repo.read(trees.onto, secret.source.file) : null;
    if (!before?.includes(secret.value)) fresh.push(secret);
  }
  return { found: fresh, skipped };
}

import path from 'node:path';
import { LokiError } from '../../core/errors.ts';
import { APPROVAL_NAMESPACE } from '../../core/lifecycle/approval.ts';
import type { Inspection, ReceiptCheck } from '../../report/receipt/check.ts';
import type { Receipt } from '../../report/receipt/schema.ts';
import { isFile } from '../../system/files.ts';
import { copiesOf } from '../../system/git/commit-copies.ts';
import { diffHash } from '../../system/git/diff-hash.ts';
import { Repo } from '../../system/git/repo.ts';
import { fingerprintOf, parsePublicPem } from '../../system/signing/signing-key.ts';
import { fingerprintOfKey, signerOf } from '../../system/signing/ssh.ts';
import { readText } from '../../system/text-file.ts';
import { afterBase } from '../delivery/signed-commits.ts';
import { findRun, rootOf } from '../runs/find.ts';
import { startFolder } from '../setup/start-folder.ts';
import { restorePack } from '../uncommitted/pack.ts';
import { locateReceipt, openReceipt } from './file.ts';
import { ownFingerprint } from './index.ts';
import { type RerunObserver, rerun } from './rerun.ts';
import { inspectEvidence } from './screenshots.ts';
import { judgeKnownSigner, judgeUnknownSigner } from './signer.ts';

export interface CheckOptions {
  rerun?: boolean;
  /** A public key's file, or a fingerprint. */
  signer?: string;
}

const pass = (id: Inspection['id'], detail: string): Inspection => ({ id, status: 'pass', detail });
const fail = (id: Inspection['id'], detail: string): Inspection => ({ id, status: 'fail', detail });
const short = (commit: string): string => commit.slice(0, 12);

/** Checks a receipt against its signature, and then against the repository. Only `rerun` runs any of its commands. */
export async function verifyReceipt(
  cwd: string,
  given: string | undefined,
  options: CheckOptions,
  observer: RerunObserver,
): Promise<ReceiptCheck> {
  const expected = options.signer === undefined ? null : fingerprintIn(cwd, options.signer);
  const file = locateReceipt(cwd, given ?? findRun(cwd, undefined, 'any').paths.folder);
  const opened = openReceipt(file);
  const { signer } = opened;
  const receipt = 'receipt' in opened ? opened.receipt : null;
  const trusted = receipt !== null && signer === (expected ?? ownFingerprint());
  const checks = [
    'problem' in opened ? fail('signature', opened.problem) : pass('signature', 'It is as it was signed.'),
  ];
  const isValid = (): boolean => checks.every(({ status }) => status !== 'fail');

  if (receipt) {
    const known = judgeKnownSigner(trusted, expected);
    if (known) checks.push(known);
    if (receipt.approvals?.length) checks.push(judgeApprovals(receipt));
    const repo = await repoFor(cwd, file);
    if (receipt.uncommitted) await restorePack(repo, path.dirname(file), receipt.head);
    const here = await withCommitsHere(repo, receipt);
    checks.push(...(await drift(repo, here)), ...inspectEvidence(path.dirname(file), receipt));
    const userFolder = rootOf(cwd) === repo.root ? startFolder(repo.root, cwd) : '.';
    if (options.rerun && isValid())
      checks.push(...(await rerun(repo, here, { trusted, signer }, userFolder, observer)));
    if (!known) checks.splice(1, 0, judgeUnknownSigner(receipt, checks));
  }
  if (options.rerun && !checks.some(({ id }) => id === 'rerun'))
    checks.push({ id: 'rerun', status: 'n/a', detail: 'Nothing was run, as the receipt has already failed.' });
  const { run = null, headline = null, blockers = [] } = receipt ?? {};
  return { receipt: file, valid: isValid(), signer, trusted, run, headline, blockers, checks };
}

function fingerprintIn(cwd: string, signer: string): string {
  const hex = /^(?:sha256:)?([0-9a-f]{64})$/.exec(signer.trim().toLowerCase())?.[1];
  if (hex) return `sha256:${hex}`;
  const file = path.resolve(cwd, signer);
  const key = isFile(file) && parsePublicPem(readText(file));
  if (key) return fingerprintOf(key);
  throw new LokiError(
    isFile(file)
      ? `${signer} holds no Ed25519 public key in PEM form.`
      : `"${signer}" is neither a file nor a fingerprint.`,
    "Give --signer what `loki receipt key` prints on the signer's machine: as a file, or only its sha256:… line.",
  );
}

function judgeApprovals({ run, approvals = [], approvers = [] }: Receipt): Inspection {
  const signers = approvals.map(
    ({ question, phase, lifts, statement, signature }) =>
      statement.includes(`\nrun ${run}\nquestion ${question}\nphase ${phase}\n`) &&
      statement.includes('\nlifts ') === (lifts !== null) &&
      signerOf(statement, signature, approvers, APPROVAL_NAMESPACE),
  );
  const unsigned = approvals.filter((_, at) => !signers[at]).map(({ question }) => question);
  if (unsigned.length > 0) return fail('approvals', `No pinned key signed ${unsigned.join(', ')}.`);
  const fingerprints = approvers.filter((key) => signers.includes(key)).map(fingerprintOfKey);
  return pass('approvals', `Signed by ${fingerprints.join(' and ')}.`);
}

async function repoFor(cwd: string, file: string): Promise<Repo> {
  const repo = (await Repo.find(cwd)) ?? (await Repo.find(path.dirname(file)));
  if (repo) return repo;
  throw new LokiError(
    `${cwd} is not in a git repository, so the receipt cannot be compared with its commits.`,
    'Run this in a clone of the project.',
  );
}

/**
 * Points the receipt at the signed copies of its commits if this clone has only those. `apply` and `pr` make such
 * copies, and they have the same trees.
 */
async function withCommitsHere(repo: Repo, receipt: Receipt): Promise<Receipt> {
  if (await repo.resolve(receipt.head)) return receipt;
  const hasBase = (await repo.resolve(receipt.base)) !== null;
  const revisions = ['--all', ...(hasBase ? await afterBase(repo, receipt.base) : [])];
  const [head = receipt.head] = await copiesOf(repo, receipt.head, revisions);
  const [base = receipt.base] = hasBase ? [] : await copiesOf(repo, receipt.base, revisions);
  return { ...receipt, base, head };
}

async function drift(repo: Repo, receipt: Receipt): Promise<Inspection[]> {
  const { base, head } = receipt;
  const missing: string[] = [];
  for (const commit of new Set([base, head])) if ((await repo.resolve(commit)) !== commit) missing.push(short(commit));
  if (missing.length > 0) {
    const snapshot = receipt.uncommitted ? ' Keep uncommitted.pack beside the receipt.' : '';
    const remedy = `Fetch ${receipt.branch}, with its history if the clone is shallow.${snapshot}`;
    return [fail('commits', `This repository lacks ${missing.join(' and ')}. ${remedy}`)];
  }
  const hash = await diffHash(repo, base, head);
  return [
    pass('commits', `${short(base)}..${short(head)} are here.`),
    hash === receipt.diffSha256
      ? pass('diff', 'Its content is what was checked.')
      : fail('diff', `Its content is not what was checked: here its hash is ${hash}.`),
    await (receipt.uncommitted ? judgeCommitted : judgeBranch)(repo, receipt),
  ];
}

/** A receipt for uncommitted work claims nothing of a branch. It says whether that work has been committed as it was. */
async function judgeCommitted(repo: Repo, { head }: Receipt): Promise<Inspection> {
  const current = await repo.resolve('HEAD');
  if (current && (await repo.treeOf(current)) === (await repo.treeOf(head)))
    return pass('branch', `HEAD, at ${short(current)}, has exactly the files that were checked.`);
  return {
    id: 'branch',
    status: 'n/a',
    detail: 'It covers a snapshot of a working tree, whose files differ from HEAD.',
  };
}

async function judgeBranch(repo: Repo, { branch, base, head }: Receipt): Promise<Inspection> {
  const tips = branch === 'HEAD' ? [] : await tipsOf(repo, branch);
  if (tips.length === 0) return { id: 'branch', status: 'n/a', detail: `There is no branch ${branch} here.` };
  const revisions = [head, ...tips.map(({ commit }) => commit), ...(await afterBase(repo, base))];
  const heads = [head, ...(await copiesOf(repo, head, revisions))];
  const current = tips.filter(({ commit }) => heads.includes(commit)).map(({ name }) => name);
  const moved: string[] = [];
  for (const { name, commit } of tips.filter((tip) => !heads.includes(tip.commit))) {
    // A local or remote copy of the branch that is only behind holds nothing unchecked. It just awaits a push or pull.
    const isBehind = current.length > 0 && (await repo.isAncestor(commit, head));
    if (!isBehind) moved.push(`${name} has moved to ${short(commit)}`);
  }
  if (moved.length === 0)
    return pass('branch', `${current.join(' and ')} ${current.length > 1 ? 'are' : 'is'} still at ${short(head)}.`);
  const remedy = `The receipt covers only ${short(head)}; \`loki verify\` makes a new one.`;
  return fail('branch', `${moved.join(', and ')}. ${remedy}`);
}

/**
 * The tips of the branch and of its remote-tracking branches. The name comes from the receipt, so it is never passed to
 * git.
 */
async function tipsOf(repo: Repo, branch: string): Promise<{ name: string; commit: string }[]> {
  const remotes = (await repo.git(['remote'])).split('\n');
  const wanted = new Set([`heads/${branch}`, ...remotes.map((remote) => `remotes/${remote}/${branch}`)]);
  const format = '--format=%(objectname) %(refname:lstrip=1)';
  const refs = await repo.git(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
  return refs.split('\n').flatMap((line) => {
    const [commit = '', ref = ''] = line.split(' ');
    return wanted.has(ref) ? [{ name: ref.slice(ref.indexOf('/') + 1), commit }] : [];
  });
}

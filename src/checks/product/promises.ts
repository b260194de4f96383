import type { Check, CheckOutput, Gap } from '../../core/checks/check.ts';
import type { GapId } from '../../core/checks/ids.ts';
import { matcher } from '../../core/paths.ts';
import { isRetiredBy, type LastingProof, PROMISES_FILE, parsePromises } from '../../core/product/promises.ts';
import { count, shellQuote } from '../../core/text.ts';
import { succeeded } from '../../workspace/command-result.ts';
import { rewrittenJudges } from '../change/frozen-config.ts';
import type { CheckContext } from '../context.ts';
import { describeFailure, gather, notRun, unexpectedChange } from '../failures.ts';

const ID = 'promises';

/** The commands that proved earlier requirements still pass. */
export const promises: Check<CheckContext> = {
  id: ID,
  stages: ['baseline', 'attempt', 'merge', 'final'],
  async run(context) {
    const { repo, trees, request } = context;
    const old = parsePromises(await repo.read(trees.onto, PROMISES_FILE));
    const now = parsePromises(await repo.read(trees.head, PROMISES_FILE));
    if (now.problem) {
      const reason = `${PROMISES_FILE} cannot be read: ${now.problem}`;
      const gaps: Gap[] = [
        { id: `${ID}-not-run`, reason, remedy: 'Correct it. docs/reference/product.md shows its keys.' },
      ];
      return { summary: 'its file cannot be read', ...(old.problem ? { gaps } : { problems: [reason] }) };
    }
    const added = now.proofs.filter((proof) => !isAmong(old.proofs, proof));
    const pages = old.app?.pages ?? [];
    if (old.proofs.length + added.length + pages.length === 0) return null;
    if (!(await context.isSetUp(trees.head))) return notRun(ID);

    const verdicts: Partial<CheckOutput>[] = [];
    for (const page of pages) {
      const isLost =
        !now.app?.pages?.includes(page) && !request.expectedChanges.includes(page) && request.stage !== 'apply';
      const what = `The page ${page} is gone from ${PROMISES_FILE}.`;
      verdicts.push(isLost ? unexpectedChange(context, `test-lost:${page}`, what, page) : {});
    }
    for (const proof of old.proofs) verdicts.push(await judgeOld(context, proof, isAmong(now.proofs, proof)));
    for (const { promise, command } of added) {
      const ran = await context.shell(trees.head, command);
      verdicts.push(
        succeeded(ran) ? {} : { problems: [`The new promise "${promise}" does not hold. ${describeFailure(ran)}`] },
      );
    }
    const held = verdicts.filter((verdict) => Object.keys(verdict).length === 0).length;
    return {
      summary: `${held} of ${count(verdicts.length, 'promise')} ${held === 1 ? 'holds' : 'hold'}`,
      ...gather(verdicts),
      ...(request.stage === 'baseline' && { promises: [...now.proofs.map(({ promise }) => promise), ...pages] }),
    };
  },
};

const isAmong = (proofs: readonly LastingProof[], { command }: LastingProof): boolean =>
  proofs.some((other) => other.command === command);

async function judgeOld(context: CheckContext, proof: LastingProof, isKept: boolean): Promise<Partial<CheckOutput>> {
  const { trees, request } = context;
  const { promise, command } = proof;
  // A person who has seen the change may name the whole file. That retires only the promises that the change deleted.
  // A plan must name the promise.
  const isRetired =
    request.stage !== 'apply' &&
    (isRetiredBy(request.expectedChanges, proof) ||
      (!request.hasPlan && !isKept && matcher(request.expectedChanges)(PROMISES_FILE)));
  if (isRetired) {
    const reminder = isKept && !request.hasPlan ? ` Delete it from ${PROMISES_FILE} too.` : '';
    return { notes: [`As declared, the promise "${promise}" is retired.${reminder}`] };
  }
  const id: GapId = `test-lost:${promise}`;
  if (!isKept && request.stage !== 'apply')
    return unexpectedChange(context, id, `The promise "${promise}" is gone from ${PROMISES_FILE}.`, promise);
  if (!isKept) return {};
  const [rewritten] = await rewrittenJudges(context, command);
  if (rewritten) return unexpectedChange(context, `test-changed:${promise}`, rewritten, promise);

  const ran = await context.shell(trees.head, command);
  if (succeeded(ran)) return {};
  const what = `The promise "${promise}" does not hold. ${describeFailure(ran)}`;
  if (succeeded(await context.shell(trees.onto, command)))
    return {
      problems: [
        request.hasPlan ? what : `${what}\nIf that is meant, retire it with --expect-change ${shellQuote(promise)}.`,
      ],
    };
  const remedy = `Fix it on the base, or delete it from ${PROMISES_FILE}.`;
  return { gaps: [{ id: `${ID}-red-on-base:${promise}`, reason: `On the base too: ${what}`, remedy }] };
}

import { unique } from '../../core/text.ts';
import { testsNamed } from '../../toolchains/shared/test-case.ts';
import type { CheckContext } from '../context.ts';
import { relatedTests } from './related.ts';

/** A suite that ends sooner than this is run whole, as its result then serves the merge too. */
const SLOW_SUITE_MS = 5000;
/** The whole suite runs for the same reason if more than this share of its tests is related. */
const MAX_RELATED_SHARE = 0.75;

/** The test files that an attempt runs: related, changed, or named as evidence. Null for the whole suite. */
export function focusOf(context: CheckContext): Promise<string[] | null> {
  return context.once(focusOf, async () => {
    const { request, trees, changed } = context;
    if (request.stage !== 'attempt' || request.mustPass?.length) return null;
    const before = await context.run(trees.onto, 'test');
    const known = before?.tests;
    if (!known || before.ms <= SLOW_SUITE_MS || known.some(({ file }) => file === null)) return null;
    const old = await relatedTests(context, trees.onto, changed);
    const now = await relatedTests(context, trees.head, changed);
    if (!old || !now) return null;
    const named = request.claims.flatMap((claim) => claim.tests.flatMap((name) => testsNamed(known, name)));
    const suite = new Set(known.map(({ file }) => file));
    const files = [...old, ...now].filter((file) => suite.has(file) || changed.includes(file));
    const focus = unique([...files, ...named.flatMap(({ file }) => file ?? [])]).sort();
    const related = known.filter(({ file }) => focus.includes(file ?? ''));
    return focus.length > 0 && related.length <= known.length * MAX_RELATED_SHARE ? focus : null;
  });
}

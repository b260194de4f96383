import { type PlanOptions, plan } from '../app/plan.ts';
import type { Watcher } from '../app/session.ts';
import { EXIT, LokiError } from '../core/errors.ts';
import { planJson, planText } from '../report/plan-text.ts';
import { statusText } from '../report/status-text.ts';
import { type Reporting, report } from './output.ts';
import { Progress } from './progress.ts';
import { stoppable } from './stoppable.ts';

export async function followPlan(spec: string | undefined, options: PlanOptions & Reporting): Promise<void> {
  const progress = new Progress(options.json ? process.stderr : process.stdout);
  const listening: Omit<Watcher, 'stop'> = {
    onEvent(entry, state) {
      // Stopping at the quote is the aim here, and no news.
      if (!state.plan || entry.type === 'plan.accepted') progress.onEvent(entry, state);
    },
    warn: (text) => progress.warn(text),
    inform: (text) => progress.inform(text),
  };
  const { quotation, status, exitCode } = await stoppable((stop) =>
    plan(process.cwd(), spec, options, { ...listening, stop }),
  ).finally(() => progress.end());
  if (quotation) return report(options, planJson(quotation), (_, style) => planText(quotation, style));
  if (exitCode === EXIT.error) throw new LokiError(status.why.join(' '), status.remedy ?? '');
  report(options, status, statusText);
  if (status.waiting.some(({ kind }) => kind === 'interview'))
    process.stderr.write('Answer, then repeat this `loki plan` command to get the work plan.\n');
  process.exitCode = exitCode;
}

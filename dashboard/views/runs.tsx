import type { VNode } from 'preact';
import { count, dollars } from '../../src/core/text.ts';
import type { RunList, RunSummary } from '../../src/report/dashboard/run.ts';
import { duration } from '../../src/report/format.ts';
import { Empty, Problem } from '../parts/notices.tsx';
import { Badges } from '../parts/state.tsx';
import { linkTo } from '../route.ts';

export const when = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

const Row = ({ run, title, cost, seconds, tasks, questions, startedAt, ...summary }: RunSummary): VNode => (
  <li>
    <a href={linkTo('runs', run)}>
      <span class="name">
        <b>{title}</b>
        <small>
          {when(startedAt)} · {run}
        </small>
      </span>
      <span class="run-state">
        <Badges run={summary} />
        {questions > 0 && <small>{count(questions, 'question')} for you</small>}
      </span>
      <span class="number">
        {tasks.done} of {tasks.all}
        <small>tasks done</small>
      </span>
      <span class="number">
        {cost.usd === null ? 'Cost unknown' : `${dollars(cost.usd)}${cost.unpricedCalls > 0 ? ' or more' : ''}`}
        <small>
          {count(cost.calls, 'call')}, {duration(seconds * 1000)}
        </small>
      </span>
    </a>
  </li>
);

export const RunsPage = ({ list: { runs, unreadable } }: { list: RunList }): VNode => (
  <>
    <h1>Runs</h1>
    {unreadable.map(({ run, error, remedy }) => (
      <Problem key={run} error={{ message: `${run}: ${error}`, remedy }} />
    ))}
    {runs.length > 0 ? (
      <ul class="card runs">
        {runs.map((run) => (
          <Row key={run.run} {...run} />
        ))}
      </ul>
    ) : (
      <div class="card">
        <Empty title="No runs yet">Start one with `loki start SPEC`, and it appears here at once.</Empty>
      </div>
    )}
  </>
);

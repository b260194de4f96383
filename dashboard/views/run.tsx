import type { VNode } from 'preact';
import type { RunView } from '../../src/report/dashboard/run.ts';
import { runPath, useData } from '../api.ts';
import { Card, CopyableCommand, Scroll } from '../parts/boxes.tsx';
import { CallDetails } from '../parts/call.tsx';
import { Controls, isOver, Steering } from '../parts/controls.tsx';
import { Prose, Ready } from '../parts/notices.tsx';
import { Countdown, Meters, PhaseRail } from '../parts/progress.tsx';
import { Questions } from '../parts/question.tsx';
import { Badges, Mark, toneOf, wordsFor } from '../parts/state.tsx';
import { Tasks } from '../parts/tasks.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { linkTo } from '../route.ts';
import { ReceiptPage } from './receipt.tsx';
import { when } from './runs.tsx';
import { TaskPage } from './task.tsx';

/** Says why a run is not making progress. It shows nothing if an open question already gives the reason. */
function Halted({ run }: { run: RunView }): VNode | null {
  if (run.awaited) return <Countdown {...run.awaited} />;
  const isAsking = run.waiting.length > 0 && ['waiting', 'blocked'].includes(run.state);
  if (run.state === 'running' || isAsking) return null;
  return (
    <div class={`notice run-state ${toneOf(wordsFor(run).at(-1) ?? '')}`}>
      <div>
        {[...run.why, ...(run.remedy ? [run.remedy] : [])].map((text, at) => (
          <p key={at}>
            <Prose text={text} />
          </p>
        ))}
      </div>
      {run.next && isOver(run) && <CopyableCommand line={run.next} />}
    </div>
  );
}

const News = ({ run }: { run: RunView }): VNode => (
  <Card title="Latest">
    <Scroll title="Latest events">
      <ol class="news">
        {run.news.toReversed().map(({ seq, at, tone, text }) => (
          <li key={seq}>
            <Mark state={tone} isSilent />
            <span title={text}>{text}</span>
            <time dateTime={at} title={at}>
              {new Date(at).toTimeString().slice(0, 5)}
            </time>
          </li>
        ))}
      </ol>
    </Scroll>
  </Card>
);

const Overview = ({ run, epoch }: { run: RunView; epoch: string }): VNode => (
  <>
    <Halted run={run} />
    <Questions run={run} epoch={epoch} />
    <div class="card progress">
      {run.phases.length > 0 && <PhaseRail run={run} />}
      <Meters run={run} />
    </div>
    <div class="columns">
      <div>
        <Tasks run={run} />
        <Timeline run={run} />
      </div>
      <div>
        {!isOver(run) && <Steering run={run} />}
        <News run={run} />
      </div>
    </div>
  </>
);

export function RunPage({
  id,
  route: [part, name = ''],
  version,
}: {
  id: string;
  route: string[];
  version: string;
}): VNode {
  const loaded = useData<RunView>(runPath(id), version);
  function body(run: RunView): VNode {
    const isLive = run.state === 'running';
    if (part === 'receipt') return <ReceiptPage run={run} version={version} />;
    if (part === 'tasks') return <TaskPage key={name} run={id} id={name} version={version} isLive={isLive} />;
    if (part !== 'calls') return <Overview run={run} epoch={version.split('/')[0] ?? ''} />;
    const isWorking = run.timeline.some(({ call, outcome }) => String(call) === name && outcome === 'running');
    return (
      <Card title="Agent call">
        <CallDetails run={id} id={name} version={version} isLive={isWorking} />
      </Card>
    );
  }
  return (
    <Ready of={loaded}>
      {(run) => (
        <>
          <div class="heading">
            <div>
              <div class="byline">
                <h1>{run.title}</h1>
                <span role="status">
                  <Badges run={run} />
                </span>
              </div>
              <p class="muted">
                Started {when(run.startedAt)} · <code>{run.branch}</code>
              </p>
            </div>
            <Controls run={run} />
          </div>
          <nav class="tabs" aria-label="Run">
            <a href={linkTo('runs', id)} aria-current={!part}>
              Overview {run.waiting.length > 0 && <span class="badge warn">{run.waiting.length} for you</span>}
            </a>
            <a href={linkTo('runs', id, 'receipt')} aria-current={part === 'receipt'}>
              Receipt
            </a>
            {name && (
              <a href={location.hash} aria-current="true">
                {part === 'calls' ? 'Call' : 'Task'} {name}
              </a>
            )}
          </nav>
          {body(run)}
        </>
      )}
    </Ready>
  );
}

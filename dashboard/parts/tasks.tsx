import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RunView } from '../../src/report/dashboard-run.ts';
import { linkTo } from '../route.ts';
import { Card, roving, Scroll } from './boxes.tsx';
import { Graph } from './graph.tsx';
import { Empty } from './notices.tsx';
import { Badge, Mark, shownState } from './state.tsx';

const ORDER = ['blocked', 'running', 'pending', 'done', 'skipped'];

function TaskList({ run, filter }: { run: RunView; filter: string }): VNode {
  const stateOf = (status: string): string => shownState(status, run.state === 'running');
  const found = run.tasks
    .filter(({ id, title, status }) => `${id} ${title} ${stateOf(status)}`.toLowerCase().includes(filter))
    .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  if (found.length === 0) return <Empty title="No task matches">Try an id, a word of a title, or a state.</Empty>;
  return (
    <Scroll title="Task list">
      <table>
        <thead>
          <tr>
            <th>State</th>
            <th>Task</th>
            <th class="number">Attempts</th>
            <th class="wide">Agent</th>
          </tr>
        </thead>
        <tbody>
          {found.map(({ id, title, status, detail, attempts, route }, at) => (
            <tr key={id}>
              <td>
                <Badge state={stateOf(status)} />
              </td>
              <td>
                <a href={linkTo('runs', run.run, 'tasks', id)} {...roving(at === 0)}>
                  <b>{id}</b> {title}
                </a>
                {detail && <small>{detail}</small>}
              </td>
              <td class="number">{attempts}</td>
              <td class="wide muted">{route && `${route.agent}, ${route.model ?? route.tier}`}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}

export function Tasks({ run }: { run: RunView }): VNode {
  const [wantsList, setWantsList] = useState(() => matchMedia('(max-width: 640px)').matches);
  const [typed, setTyped] = useState('');
  if (run.tasks.length === 0)
    return (
      <Card title="Tasks">
        <Empty title="No tasks">
          {run.state === 'finished' ? 'This run built nothing.' : 'They appear here once there is a plan.'}
        </Empty>
      </Card>
    );
  const filter = typed.trim().toLowerCase();
  const isList = wantsList || filter !== '';
  const show = (asList: boolean) => (): void => {
    setWantsList(asList);
    if (!asList) setTyped('');
  };
  const tally = ORDER.map((status) => {
    const n = run.tasks.filter((task) => task.status === status).length;
    const state = shownState(status, run.state === 'running');
    return (
      n > 0 && (
        <span key={status}>
          <Mark state={state} isSilent /> {n} {state}
        </span>
      )
    );
  });
  const tools = (
    <>
      <span class="tally">{tally}</span>
      <input
        type="search"
        aria-label="Filter tasks"
        placeholder="Filter"
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
      />
      <span class="switch">
        <button type="button" aria-pressed={!isList} onClick={show(false)}>
          Graph
        </button>
        <button type="button" aria-pressed={isList} onClick={show(true)}>
          List
        </button>
      </span>
    </>
  );
  return (
    <Card title="Tasks" aside={tools}>
      {isList ? <TaskList run={run} filter={filter} /> : <Graph run={run} />}
    </Card>
  );
}

import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { token, UnreachableError } from './api.ts';
import { type Live, useLive } from './live.ts';
import { Empty, Loading, Problem } from './parts/notices.tsx';
import { Mark, wordsFor } from './parts/state.tsx';
import { useRoute } from './route.ts';
import { MemoryPage } from './views/memory.tsx';
import { RunPage } from './views/run.tsx';
import { RunsPage } from './views/runs.tsx';

function ThemeChoice(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? 'auto');
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="auto">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

function Page({ route: [page, run, ...rest], live }: { route: string[]; live: Live }): VNode | null {
  const { list, epoch, problem } = live;
  if (!token())
    return <Empty title="This page needs its token">Open the whole address that `loki dashboard` printed.</Empty>;
  if (!list) return problem ? null : <Loading />;
  if (page === 'memory') return <MemoryPage version={`${epoch}/${list.runs.map(({ state }) => state)}`} />;
  if (page !== 'runs' || !run) return <RunsPage list={list} />;
  const version = `${epoch}/${list.runs.find((each) => each.run === run)?.version}`;
  return <RunPage key={run} id={run} route={rest} version={version} />;
}

function App(): VNode {
  const route = useRoute();
  const live = useLive(token());
  const { list, problem } = live;
  const shown = list?.runs.find(({ run }) => run === route[1]);
  const questions = (shown ? [shown] : (list?.runs ?? [])).reduce((sum, run) => sum + run.questions, 0);
  const subject = shown ? `${wordsFor(shown).join(', ')}: ${shown.title}` : list?.project;
  useEffect(() => {
    document.title = `${questions > 0 ? `(${questions}) ` : ''}${subject ? `${subject} · ` : ''}Loki`;
  }, [questions, subject]);
  const isMemory = route[0] === 'memory';
  return (
    <>
      <header class="top">
        <span class="project">
          <b>Loki</b> <span>{list?.project}</span>
        </span>
        <nav aria-label="Project">
          <a href="#/" aria-current={!isMemory}>
            Runs
          </a>
          <a href="#/memory" aria-current={isMemory}>
            Memory
          </a>
        </nav>
        <span class="connection" role="status">
          {(list || problem) && <Mark state={problem ? 'waiting' : 'live'} isSilent />}
          {problem ? (problem instanceof UnreachableError ? 'Reconnecting' : 'Refused') : list && 'Live'}
        </span>
        <ThemeChoice />
      </header>
      <main tabIndex={-1}>
        {problem && <Problem error={problem} />}
        <Page route={route} live={live} />
      </main>
    </>
  );
}

render(<App />, document.getElementById('app') ?? document.body);

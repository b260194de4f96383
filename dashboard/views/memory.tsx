import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Memory } from '../../src/core/config/memory.ts';
import { useData } from '../api.ts';
import { Markdown } from '../parts/markdown.tsx';
import { Empty, Ready } from '../parts/notices.tsx';
import { Badge } from '../parts/state.tsx';
import { linkTo } from '../route.ts';
import { when } from './runs.tsx';

const MAX_SHOWN = 200;
const TYPING_MS = 250;

const Entry = ({
  id,
  kind,
  warning,
  text,
  about,
  source: { run, task, isClient, project },
  created,
}: Memory): VNode => (
  <li>
    <Markdown text={text} />
    <p class="byline muted">
      {warning ? <Badge state="warning" /> : <span class="badge idle">{kind}</span>}
      {about && <span>{about}</span>}
      {run && !project ? (
        <a href={linkTo('runs', run)}>{task ? `${task} of ${run}` : run}</a>
      ) : (
        <span>From {project ?? (isClient ? 'an MCP client' : 'a person')}</span>
      )}
      <span>{when(created)}</span>
      <code>{id}</code>
    </p>
  </li>
);

export function MemoryPage({ version }: { version: string }): VNode {
  const [typed, setTyped] = useState('');
  const [q, setQuery] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const loaded = useData<{ entries: Memory[]; warnings: string[] }>(`/memory?${new URLSearchParams({ q })}`, version);
  const none = q ? (
    <Empty title="No entry matches">Try other words.</Empty>
  ) : (
    <Empty title="Nothing is remembered yet">Runs add what they learn, and so does `loki memory add "TEXT"`.</Empty>
  );
  return (
    <>
      <div class="heading">
        <h1>Memory</h1>
        <input
          type="search"
          class="search"
          aria-label="Search memory"
          placeholder="Search what runs have learned"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </div>
      <Ready of={loaded}>
        {({ entries, warnings }) => (
          <>
            {warnings.map((warning) => (
              <p key={warning} class="notice warn">
                {warning}
              </p>
            ))}
            {entries.length === 0 ? (
              <div class="card">{none}</div>
            ) : (
              <ul class="card memory">
                {entries.slice(0, MAX_SHOWN).map((entry) => (
                  <Entry key={entry.id} {...entry} />
                ))}
              </ul>
            )}
            {entries.length > MAX_SHOWN && (
              <p class="muted">
                These are the newest {MAX_SHOWN} of {entries.length}. Search to find the others.
              </p>
            )}
          </>
        )}
      </Ready>
    </>
  );
}

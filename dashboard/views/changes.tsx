import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { count } from '../../src/core/text.ts';
import type { ChangesView } from '../../src/report/dashboard/changes.ts';
import type { RunView } from '../../src/report/dashboard/run.ts';
import { runPath, useData } from '../api.ts';
import { anchorOf, FileDiff, needsLook } from '../changes/file.tsx';
import { FindingRemark } from '../changes/remarks.tsx';
import { RequestChanges } from '../changes/request.tsx';
import { PROBE_RESULTS } from '../changes/table.tsx';
import { FileTree, inTreeOrder } from '../changes/tree.tsx';
import { Card, Switch, Tally } from '../parts/boxes.tsx';
import { Empty, Prose, Ready } from '../parts/notices.tsx';
import { Mark } from '../parts/state.tsx';
import { linkTo, withQuery } from '../route.ts';
import { useStored } from '../stored.ts';

const LAYOUTS = ['Unified', 'Side by side'] as const;

interface ChangesProps {
  run: RunView;
  query: URLSearchParams;
}

/** Two columns of code do not fit on a phone. */
function useIsWide(): boolean {
  const media = useMemo(() => matchMedia('(min-width: 641px)'), []);
  const [isWide, setWide] = useState(media.matches);
  useEffect(() => {
    const follow = (): void => setWide(media.matches);
    media.addEventListener('change', follow);
    return () => media.removeEventListener('change', follow);
  }, [media]);
  return isWide;
}

/** Scrolls to a file, and keeps it there while the files above it load, until the person does anything. */
function holdInView(path: string | null): (() => void) | undefined {
  const file = path === null ? null : document.getElementById(anchorOf(path));
  if (!file?.parentElement) return undefined;
  const observer = new ResizeObserver(() => file.scrollIntoView());
  const holding = new AbortController();
  const release = (): void => {
    observer.disconnect();
    holding.abort();
  };
  observer.observe(file.parentElement);
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, release, { signal: holding.signal });
  return release;
}

function Legend({ changes: { strength, files }, run }: { changes: ChangesView; run: RunView }): VNode {
  const isMarked = files.some(({ probes }) => probes);
  const none = run.headline
    ? "Loki did not probe this commit's lines."
    : 'Loki probes the changed lines once the work is built.';
  return (
    <p class="legend muted">
      <Prose text={strength ? `${strength.summary.replace(/^./, (letter) => letter.toUpperCase())}.` : none} />
      {isMarked &&
        Object.entries(PROBE_RESULTS).map(([state, words]) => (
          <span key={state}>
            <Mark state={state} isSilent /> {words}
          </span>
        ))}
    </p>
  );
}

function Review({ run, query, changes }: ChangesProps & { changes: ChangesView }): VNode {
  const [layout, setLayout] = useStored<(typeof LAYOUTS)[number]>('layout', 'Unified');
  const isSplit = useIsWide() && layout === 'Side by side';
  const [typed, setTyped] = useState('');
  const [onlyFlagged, setOnlyFlagged] = useState(false);
  const [since, current] = [query.get('since') ?? '', query.get('file')];
  const here = linkTo('runs', run.run, 'changes');
  const ordered = useMemo(() => inTreeOrder(changes.files), [changes]);
  const flagged = ordered.filter(needsLook);
  const files = (onlyFlagged ? flagged : ordered).filter(({ path }) =>
    path.toLowerCase().includes(typed.trim().toLowerCase()),
  );
  useLayoutEffect(() => holdInView(current), [current]);
  return (
    <>
      <div class="toolbar">
        {changes.comparisonPoints.length > 1 && (
          <select
            aria-label="Compare"
            value={since || 'base'}
            onChange={({ currentTarget: { value } }) =>
              location.assign(withQuery(here, { since: value === 'base' ? null : value }))
            }
          >
            {changes.comparisonPoints.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </select>
        )}
        <span class="byline">
          <b>{count(changes.total.files, 'file')}</b> <Tally {...changes.total} />
        </span>
        <span class="wide">
          <Switch names={LAYOUTS} chosen={layout} onChoose={setLayout} />
        </span>
        <RequestChanges run={run} />
      </div>
      {changes.files.length === 0 ? (
        <div class="card">
          <Empty title="Nothing has changed">
            {since ? 'The files are as they were then.' : 'Work appears here when a task lands.'}
          </Empty>
        </div>
      ) : (
        <div class="review">
          <div class="sidebar">
            <input
              type="search"
              aria-label="Filter files"
              placeholder="Filter files"
              value={typed}
              onInput={(event) => setTyped(event.currentTarget.value)}
            />
            {flagged.length > 0 && (
              <label class="choice">
                <input type="checkbox" checked={onlyFlagged} onChange={() => setOnlyFlagged(!onlyFlagged)} />
                Only what needs a look ({flagged.length})
              </label>
            )}
            <FileTree
              run={run.run}
              files={files}
              current={current}
              linkOf={(file) => withQuery(here, { since, file })}
            />
          </div>
          <div class="files">
            <Legend changes={changes} run={run} />
            {changes.findings.length > 0 && (
              <Card title="Findings about no file of this diff">
                {changes.findings.map((finding) => (
                  <FindingRemark key={finding.id} finding={finding} isApart />
                ))}
              </Card>
            )}
            {files.map((file) => (
              <FileDiff key={file.path} run={run.run} range={{ since }} file={file} isSplit={isSplit} takesComments />
            ))}
            {files.length === 0 && <Empty title="No file matches">Try another part of a path.</Empty>}
          </div>
        </div>
      )}
    </>
  );
}

export function ChangesPage({ version, ...props }: ChangesProps & { version: string }): VNode {
  const loaded = useData<ChangesView>(
    runPath(props.run.run, 'changes', { since: props.query.get('since') ?? '' }),
    version,
  );
  return <Ready of={loaded}>{(changes) => <Review {...props} changes={changes} />}</Ready>;
}

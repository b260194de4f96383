import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Diff } from '../../src/report/dashboard/task.ts';
import { useData } from '../api.ts';
import { Fold, Scroll } from './boxes.tsx';
import { Ready } from './notices.tsx';

const MAX_LINES_OPEN = 400;
const KINDS = new Map(Object.entries({ '+': 'added', '-': 'removed', '@': 'hunk' }));

function File({ patch }: { patch: string }): VNode {
  const [header = '', ...rest] = patch.trimEnd().split('\n');
  const name = /^"?a\/.* "?b\/(.*?)"?$/.exec(header)?.[1] ?? header;
  const firstHunk = rest.findIndex((line) => line.startsWith('@@'));
  const lines = rest.slice(Math.max(0, firstHunk));
  const tally = (sign: string): string => sign + lines.filter((line) => line.startsWith(sign)).length;
  return (
    <Fold
      title={
        <>
          <code>{name}</code>{' '}
          <span class="muted">
            {tally('+')} {tally('-')}
          </span>
        </>
      }
      isOpen={lines.length <= MAX_LINES_OPEN}
    >
      <Scroll title={name}>
        <pre class="diff">
          {lines.map((line, at) => (
            <span key={at} class={KINDS.get(line.charAt(0))}>
              {line}
              {'\n'}
            </span>
          ))}
        </pre>
      </Scroll>
    </Fold>
  );
}

export function Changes({ path, version }: { path: string; version: string }): VNode {
  const loaded = useData<Diff>(path, version);
  const patch = loaded.data?.patch ?? '';
  const files = useMemo(() => {
    // Split on a string, not a regular expression: `^` would also match after U+2028, which a changed line may contain.
    const [, ...parts] = `\n${patch}`.split('\ndiff --git ');
    return parts.map((part, at) => <File key={at} patch={part} />);
  }, [patch]);
  return (
    <Ready of={loaded}>
      {({ isCut }) => (
        <>
          {files.length > 0 ? files : <p class="muted">This attempt changed nothing.</p>}
          {isCut && <p class="muted">The rest is too long to show here.</p>}
        </>
      )}
    </Ready>
  );
}

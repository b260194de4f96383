import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { LokiError } from '../../src/core/errors.ts';
import { count } from '../../src/core/text.ts';
import type { RunView } from '../../src/report/dashboard/run.ts';
import { request, runPath } from '../api.ts';
import { Copy } from '../parts/boxes.tsx';
import { type Closable, Dialog, Opener } from '../parts/dialog.tsx';
import { linkTo } from '../route.ts';
import { useStored } from '../stored.ts';
import { nameOf, requestOf, useComments } from './comments.ts';

function explanationFor(takesComments: RunView['takesComments'], state: RunView['state']): string {
  if (!takesComments) return 'This run cannot be revised. Copy your comments for whoever works on the branch.';
  if (takesComments.as === 'rejection')
    return `This rejects ${takesComments.phase}, and the run goes on with your comments.`;
  return state === 'running'
    ? 'The run is still working. Your comments are kept, and can be sent once it has halted.'
    : 'A planner turns this into tasks. You see its quote before anything is built.';
}

function RequestDialog({ run, onClose }: Closable & { run: RunView }): VNode {
  const comments = useComments(run.run);
  const [overall, setOverall] = useStored(`request/${run.run}`, '');
  const { state } = run;
  // If someone else settles this approval meanwhile, the comments must not go to another one.
  const [goes] = useState(run.takesComments);
  const text = requestOf(overall, comments.written);
  async function work(): Promise<void> {
    if (!text) throw new LokiError('Nothing is asked for yet.', 'Say what should change, or comment on a line.');
    if (goes?.as === 'rejection') await request(runPath(run.run, 'reject'), { question: goes.question, text });
    else await request(runPath(run.run, 'revise'), { text });
    comments.clear();
    setOverall(null);
    if (goes?.as === 'rejection' && state !== 'running') await request(runPath(run.run, 'resume'), {});
    location.hash = linkTo('runs', run.run);
  }
  const label = goes?.as === 'rejection' ? `Send ${goes.phase} back` : 'Send as one revision';
  const canSend = goes?.as === 'rejection' || (goes && state !== 'running');
  return (
    <Dialog title="Ask for changes" confirm={canSend ? { label, work } : undefined} onClose={onClose}>
      <label>
        {comments.written.length > 0 ? 'About the whole change (optional)' : 'What should change'}
        <textarea rows={4} value={overall} onInput={(event) => setOverall(event.currentTarget.value)} />
      </label>
      {comments.written.map((comment) => (
        <div key={nameOf(comment) + comment.code} class="remark busy">
          <p class="heading">
            <b>{nameOf(comment)}</b>
            <button type="button" class="small" onClick={() => comments.remove(comment)}>
              Remove
            </button>
          </p>
          <code class="muted">{comment.code.trim()}</code>
          <p class="text">{comment.text}</p>
        </div>
      ))}
      <p class="muted">{explanationFor(goes, state)}</p>
      {!canSend && text && <Copy text={text} what="your comments" />}
    </Dialog>
  );
}

/** The button that sends a person's words, and all their comments on lines, as one request. */
export function RequestChanges({ run }: { run: RunView }): VNode {
  const { length } = useComments(run.run).written;
  const label = `Ask for changes${length > 0 ? ` (${count(length, 'comment')})` : ''}`;
  return (
    <Opener label={label} kind={length > 0 ? 'primary' : ''}>
      {(close) => <RequestDialog run={run} onClose={close} />}
    </Opener>
  );
}

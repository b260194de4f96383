import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { TIERS } from '../../src/core/agents/agent.ts';
import type { RunView } from '../../src/report/dashboard/run.ts';
import { request, runPath, useAction } from '../api.ts';
import { Card } from './boxes.tsx';
import { ActionOutcome } from './notices.tsx';

export const isOver = ({ state }: RunView): boolean => state === 'finished' || state === 'archived';

/** For each button: its label, its tooltip, and the message shown once the request is accepted. */
const CONTROLS = {
  pause: ['Pause', 'Let the work in hand finish, and start no more', 'It pauses when the work in hand is done.'],
  stop: ['Stop', 'End the agents now. The run can be resumed', ''],
  resume: ['Resume', 'Carry on, in a process of its own', ''],
} as const;

export function Controls({ run }: { run: RunView }): VNode | null {
  const action = useAction();
  const [askedIn, setAskedIn] = useState<string | null>(null);
  useEffect(() => setAskedIn((old) => (old === run.state ? old : null)), [run.state]);
  if (isOver(run)) return null;
  const button = (verb: keyof typeof CONTROLS, style = ''): VNode => {
    const [label, hint, done] = CONTROLS[verb];
    const press = (): Promise<void> => {
      setAskedIn(run.state);
      return action.perform(() => request(runPath(run.run, verb), {}), done);
    };
    return (
      <button type="button" class={style} title={hint} aria-disabled={action.isBusy} onClick={press}>
        {label}
      </button>
    );
  };
  return (
    <div class="controls">
      <div class="buttons">
        {run.state === 'running' ? button('pause') : button('resume', run.waiting.length > 0 ? '' : 'primary')}
        {run.state === 'running' && button('stop')}
      </div>
      {(askedIn === run.state || action.outcome instanceof Error) && <ActionOutcome of={action} />}
    </div>
  );
}

export function Steering({ run }: { run: RunView }): VNode {
  const action = useAction();
  const send =
    (done: string) =>
    (event: SubmitEvent): Promise<void> => {
      event.preventDefault();
      const form = event.currentTarget as HTMLFormElement;
      const body = Object.fromEntries(new FormData(form));
      return action.perform(() => request(runPath(run.run, 'steer'), body).then(() => form.reset()), done);
    };
  return (
    <Card title="Steer">
      <form onSubmit={send('The note goes into the coming prompts.')}>
        <label>
          Note for the coming prompts
          <textarea name="text" rows={2} required />
        </label>
        <button type="submit">Send note</button>
      </form>
      {run.steering.length > 0 && (
        <ul class="notes">
          {run.steering.map((note, at) => (
            <li key={at}>{note}</li>
          ))}
        </ul>
      )}
      <form class="inline" onSubmit={send('The coming calls use that model.')}>
        <label>
          Model (now {run.pin ?? 'auto'})
          <input name="model" list="tiers" placeholder="Tier or name" autocomplete="off" required />
        </label>
        <datalist id="tiers">
          {['auto', ...TIERS].map((tier) => (
            <option key={tier} value={tier} />
          ))}
        </datalist>
        <button type="submit">Change</button>
      </form>
      <ActionOutcome of={action} />
    </Card>
  );
}

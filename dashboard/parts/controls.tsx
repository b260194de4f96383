import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { TIERS } from '../../src/core/agents/agent.ts';
import type { RunView } from '../../src/report/dashboard/run.ts';
import { request, runPath, useAction } from '../api.ts';
import { useStored } from '../stored.ts';
import { Card } from './boxes.tsx';
import { ActionOutcome } from './notices.tsx';

export const isOver = ({ state }: RunView): boolean => state === 'finished' || state === 'archived';

/** Each button's label and tooltip. */
const CONTROLS = {
  pause: ['Pause', 'Let the work in hand finish, and start no more'],
  stop: ['Stop', 'End the agents now. The run can be resumed'],
  resume: ['Resume', 'Carry on, in a process of its own'],
} as const;

export function Controls({ run }: { run: RunView }): VNode | null {
  const action = useAction();
  if (isOver(run)) return null;
  const button = (verb: keyof typeof CONTROLS, style = ''): VNode => {
    const [label, hint] = CONTROLS[verb];
    const press = (): Promise<boolean> => action.perform(() => request(runPath(run.run, verb), {}));
    return (
      <button type="button" class={style} title={hint} aria-disabled={action.isBusy} onClick={press}>
        {label}
      </button>
    );
  };
  const isRunning = run.state === 'running';
  return (
    <div class="controls">
      <div class="buttons">
        {run.label === 'running' && button('pause')}
        {!isRunning && button('resume', run.waiting.length > 0 ? '' : 'primary')}
        {(isRunning || run.hasOrphans) && button('stop')}
      </div>
      <ActionOutcome of={action} />
    </div>
  );
}

export function Steering({ run }: { run: RunView }): VNode {
  const action = useAction();
  const [note, setNote] = useStored(`note/${run.run}`, '');
  const [model, setModel] = useState('');
  const send =
    (body: object, clear: () => void, done: string) =>
    (event: SubmitEvent): Promise<boolean> => {
      event.preventDefault();
      return action.perform(() => request(runPath(run.run, 'steer'), body).then(clear), done);
    };
  return (
    <Card title="Steer">
      <form onSubmit={send({ text: note }, () => setNote(null), 'The note goes into the coming prompts.')}>
        <label>
          Note for the coming prompts
          <textarea rows={2} required value={note} onInput={(event) => setNote(event.currentTarget.value)} />
        </label>
        <button type="submit">Send note</button>
      </form>
      {run.steering.length > 0 && (
        <ul class="notes">
          {run.steering.map((text, at) => (
            <li key={at} class="text">
              {text}
            </li>
          ))}
        </ul>
      )}
      <form class="inline" onSubmit={send({ model }, () => setModel(''), 'The coming calls use that model.')}>
        <label>
          Model (now {run.pin ?? 'auto'})
          <input
            value={model}
            onInput={(event) => setModel(event.currentTarget.value)}
            list="tiers"
            placeholder="Tier or name"
            autocomplete="off"
            required
          />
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

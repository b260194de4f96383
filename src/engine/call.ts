import type * as z from 'zod';
import { raiseTier, type Step, wasPaidFor } from '../core/agent.ts';
import { projectOf } from '../core/claims.ts';
import { LokiError } from '../core/errors.ts';
import type { CallResult, Snapshot } from '../core/executor.ts';
import { admit, callLimits } from '../core/limits.ts';
import type { Category } from '../core/plan.ts';
import { parseReply } from '../core/replies.ts';
import { reachedCap } from './caps.ts';
import { guardrails } from './guardrails.ts';
import type { Run } from './run.ts';

export interface Errand {
  /** Stable across restarts. */
  key: string;
  step: Step;
  task: string;
  attempt: number;
  persona: string;
  category: Category;
  /** How many tiers above the persona's own. */
  raise: number;
  from: string;
  prompt: string;
}

export type Response<T> = { work: Snapshot | null; detail: string } & ({ reply: T } | { problem: string });

/** Asks an agent for a reply of some shape. A malformed one is asked for again, once. */
export async function consult<T>(run: Run, errand: Errand, schema: z.ZodType<T>): Promise<Response<T>> {
  const first = await call(run, errand);
  const parsed = read(first, schema);
  if ('reply' in parsed || first.outcome === 'failed') return parsed;
  const prompt = `${errand.prompt}\n${run.kit.prompt('again', { problem: parsed.problem })}`;
  return read(
    await call(run, { ...errand, key: `${errand.key}/again`, from: first.work?.commit ?? errand.from, prompt }),
    schema,
  );
}

function read<T>({ outcome, reply, work, detail }: CallResult, schema: z.ZodType<T>): Response<T> {
  if (outcome === 'failed') return { work, detail: '', problem: `The agent failed: ${detail}` };
  const parsed = parseReply(schema, reply);
  return { work, detail, ...('reply' in parsed ? parsed : { problem: `The reply was malformed: ${parsed.problem}.` }) };
}

/** Seconds to wait after each round in which no agent was available. */
const BACKOFF = [1, 4, 15, 60, 240, 600];

/** One paid step, never paid for twice. It goes down the list of agents until one takes it. */
async function call(run: Run, errand: Errand): Promise<CallResult> {
  const settled = run.state.settled.get(errand.key);
  if (settled) return settled;
  const agents = new Set(run.state.charter.config.agents.keys());
  for (let round = 0; ; round++) {
    let detail = '';
    for (const agent of agents) {
      const result = await dispatch(run, continued(run, errand), agent);
      if (result.outcome === 'replied' || result.outcome === 'failed') return result;
      run.control.signal.throwIfAborted();
      if (result.outcome === 'unusable') agents.delete(agent);
      detail = result.detail;
    }
    const seconds = BACKOFF[round];
    if (agents.size === 0) {
      throw new LokiError(
        `The agent cannot work: ${detail}`,
        'Check its login or key and its credit, then run `loki resume`.',
      );
    }
    if (seconds === undefined)
      throw new LokiError(`No agent is available: ${detail}`, 'Run `loki resume` when one is back.');
    run.journal.record({
      type: 'agents.awaited',
      task: errand.task,
      until: new Date(Date.now() + seconds * 1000).toISOString(),
    });
    await run.control.sleep(seconds * 1000);
  }
}

/** Work that was paid for before an outage or a usage limit cut it off is carried on, not bought again. */
function continued({ state, kit }: Run, errand: Errand): Errand {
  const cutOff = state.calls.findLast(
    ({ key, result }) => key === errand.key && result?.outcome === 'unavailable' && wasPaidFor(result),
  );
  const from = cutOff?.result?.work?.commit;
  return from ? { ...errand, from, prompt: `${errand.prompt}\n${kit.prompt('continued', {})}` } : errand;
}

async function dispatch(run: Run, errand: Errand, agent: number): Promise<CallResult> {
  const { state, journal, control } = run;
  const { key, step, task, attempt, category, from } = errand;
  const type = state.charter.config.agents[agent]?.type ?? '';
  const advice = await run.guide.advise({ step, task, persona: errand.persona, agent: type });
  let admission = admit(state, { agent, step, category });
  while (admission.is === 'deferred' && !control.signal.aborted) {
    await control.changed();
    admission = admit(state, { agent, step, category });
  }
  control.signal.throwIfAborted();
  if (admission.is === 'refused') throw reachedCap(run, admission.limit);

  const config = state.charter.config.agents[agent];
  if (!config || admission.is !== 'granted') throw new Error(`Internal error: agent ${agent} was not admitted.`);
  const persona = run.kit.persona(errand.persona);
  const [id, tier] = [state.calls.length + 1, raiseTier(persona.tier, errand.raise)];
  const common = { step, task, attempt, persona: persona.name, tier };
  journal.record({ type: 'call.started', id, key, ...common, agent, from, reservedUsd: admission.usd });
  const job = {
    ...common,
    model: state.charter.model ?? config.model ?? null,
    scope: persona.scope,
    schema: null,
    prompt: [persona.prompt, guardrails(state), advice, errand.prompt].filter(Boolean).join('\n\n'),
    limits: callLimits(state, category, admission.usd),
  };
  try {
    const result = await run.executor.call({ id, agent: config, job, project: projectOf(state), from }, control.signal);
    journal.record({ type: 'call.finished', id, ...result });
    return result;
  } catch (error) {
    // The call stays open and keeps its reservation, for which other calls would wait in vain.
    control.abort(error);
    throw error;
  }
}

import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { type Job, type Step, wholePrompt } from '../../core/agents/agent.ts';
import { CAPABILITIES } from '../../core/agents/capabilities.ts';
import { agentOf, type Need, opensAt, type Route, routeFor } from '../../core/agents/route.ts';
import { asksForLockfile } from '../../core/checks/lockfiles.ts';
import { scopeAt } from '../../core/config/persona.ts';
import { projectOf } from '../../core/planning/claims.ts';
import type { Category } from '../../core/planning/plan.ts';
import { artifactsIn, productIn } from '../../core/product/product.ts';
import type { CallRequest, TaskBrief } from '../../core/run/executor.ts';
import { admit, callLimits } from '../../core/run/limits.ts';
import { lastResults, loopId, loopOf, personaOf, type RunState, type TaskState } from '../../core/run/state.ts';
import { paragraphs } from '../../core/text.ts';
import { requestFor } from '../requests.ts';
import type { Run } from '../run.ts';
import { reachedCap } from './caps.ts';
import { meterFor, priced } from './cost.ts';
import { delegate } from './delegate.ts';
import { awaitRoute } from './failover.ts';
import { guardrails } from './guardrails.ts';
import { rulesFor } from './rules.ts';

export interface AgentRequest {
  /** Stable across restarts. */
  key: string;
  step: Step;
  task: string;
  attempt: number;
  persona: string;
  category: Category;
  /** Attempts without progress, each of which raises the tier. */
  stalls?: number;
  isSmall?: boolean | undefined;
  /** The caller's index on a panel. */
  seat?: number;
  from: string;
  prompt: string;
  /** Replaces the step's usual rules. */
  rules?: string;
  /** The key of an earlier request, and what to say if the agent can go on with that conversation. */
  follows?: { key: string; text: string } | undefined;
  /**
   * Asks for an installed checkout and the running product. It is the part of the prompt that tells of them, which an
   * agent that cannot run commands is spared.
   */
  handsOn?: string | undefined;
}

/**
 * Sends a request to the routed agent within the run's limits, and records the call. If the call must wait, this
 * returns without making it, and the caller tries again.
 */
export async function dispatch(run: Run, request: AgentRequest, reply: z.ZodType): Promise<void> {
  const { state, journal, control } = run;
  const { key, step, task, attempt, category, from, seat } = request;
  const persona = personaOf(state, request.persona);
  const scope = scopeAt(step, persona);
  const built = scope !== 'read' ? state.tasks.get(task) : undefined;
  const need: Need = {
    persona: persona.name,
    task: built,
    stalls: request.stalls,
    isSmall: request.isSmall,
    seat,
    key,
  };
  const route = await awaitRoute(run, need, task);
  const agent = agentOf(state, route);
  const wanted = { agent: route.agent, step, category };
  if (admit(state, wanted).is === 'deferred') return control.changed();
  const able = CAPABILITIES[agent.type];
  const advice = await run.guide.advise({ step, task, persona: persona.name, agent });
  const handsOn = able.shell ? request.handsOn : undefined;
  const mayRun = Boolean(handsOn) || scope === 'task' || scope === 'tests';
  const rules = request.rules ?? rulesFor(run, { step, task: built, agent, mayRun });
  const standing = paragraphs(persona.prompt, rules, advice.standing);
  const prompt = paragraphs(guardrails(state), advice.specific, handsOn, request.prompt);
  const given =
    agent.type === 'manual'
      ? await delegate(run, { ...request, prompt: wholePrompt({ standing, prompt }), writes: scope !== 'read' })
      : undefined;

  // There must be no `await` from here until the call is recorded, or two calls could reserve the same money.
  control.signal.throwIfAborted();
  if (!isOpen(state, need, route)) return;
  const admission = admit(state, wanted);
  if (admission.is === 'refused') throw reachedCap(run, admission.limit);
  if (admission.is === 'deferred') return control.changed();
  const id = state.calls.length + 1;
  const common = { step, task, attempt, persona: persona.name, tier: route.tier, model: route.model };
  const firstCall = able.continues ? conversationOf(state, request, route) : undefined;
  const start = { id, from, ...(firstCall && { firstCall }) };
  journal.record({ type: 'call.started', ...start, key, ...common, agent: route.agent, reservedUsd: admission.usd });
  const job: Job = {
    ...common,
    // To try things, a reader needs a shell and a checkout that it can write in.
    scope: handsOn && scope === 'read' ? 'tests' : scope,
    standing,
    prompt,
    ...(firstCall && { followUp: paragraphs(run.kit.prompt('follow-up', {}), request.follows?.text) }),
    searchesWeb: persona.web ?? false,
    schema: able.structured ? jsonSchemaOf(reply) : null,
    limits: callLimits(state, category, admission.usd),
    ...(given !== undefined && { given }),
  };
  try {
    const selfCheck = built &&
      step === 'build' &&
      able.shell &&
      mayRun && { selfCheck: selfCheckOf(state, built, from) };
    const request = {
      ...start,
      agent,
      job,
      project: projectOf(state),
      ...(built && { task: briefOf(state, built) }),
      ...selfCheck,
    };
    const screenshots = artifactsIn(lastResults(state)).filter(({ kind }) => kind !== 'trace');
    const tryout = handsOn && {
      tryout: { isThrowaway: scope === 'read', hasProduct: Boolean(productIn(lastResults(state))), screenshots },
    };
    const result = await run.executor.call({ ...request, ...tryout }, control.signal, meterFor(run, id, route.model));
    journal.record({ type: 'call.finished', id, ...(await priced(run, route.model, result)) });
  } catch (error) {
    // The call stays open and keeps its reserved budget. Abort the run, or other calls would wait for that money for
    // ever.
    control.abort(error);
    throw error;
  }
}

/** The first call of the conversation that a request follows. A conversation stays with its agent, model and persona. */
function conversationOf({ calls }: RunState, { follows, persona }: AgentRequest, route: Route): number | undefined {
  const last =
    follows && calls.findLast((call) => `${call.key}/`.startsWith(`${follows.key}/`) && call.persona === persona);
  const isSame = last?.agent === route.agent && last.model === route.model && last.result?.outcome === 'replied';
  return isSame ? (last.firstCall ?? last.id) : undefined;
}

function selfCheckOf(state: RunState, task: TaskState, from: string): NonNullable<CallRequest['selfCheck']> {
  const {
    project: _project,
    onto: _onto,
    head: _head,
    ...request
  } = requestFor(state, 'attempt', from, from, [{ task, report: {} }]);
  return { ...request, scope: personaOf(state, task.persona).scope };
}

/** A pin or another call's failure may have changed the route while the prompt was put together. */
function isOpen(state: RunState, need: Need, route: Route): boolean {
  const now = Date.now();
  return isDeepStrictEqual(route, routeFor(state, need, now)) && opensAt(state, route) <= now;
}

/** The JSON Schema of a reply. Only fields without a default are required. */
function jsonSchemaOf(reply: z.ZodType): Job['schema'] {
  const { $schema: _dialect, ...described } = z.toJSONSchema(reply, { io: 'input', unrepresentable: 'any' });
  return described.type === 'object' ? described : null;
}

function briefOf(state: RunState, task: TaskState): TaskBrief {
  const requirements = state.plan?.requirements.filter(({ id }) => task.requirements.includes(id)) ?? [];
  const goal = task.origin === 'goal' ? [state.spec.text] : [];
  const words = [task.title, ...task.acceptance, ...requirements.map(({ text }) => text), ...goal];
  const onto = loopOf(state, loopId(task.id)).open?.onto;
  return { paths: [...task.paths], asksForLockfile: asksForLockfile(words.join('\n')), ...(onto && { onto }) };
}

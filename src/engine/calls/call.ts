import type * as z from 'zod';
import { hasReportedCost } from '../../core/agents/agent.ts';
import { describeRefused } from '../../core/agents/hosts.ts';
import { parseReply } from '../../core/agents/replies.ts';
import { type CallResult, notCommitted, type Snapshot } from '../../core/run/executor.ts';
import type { Run } from '../run.ts';
import { type AgentRequest, dispatch } from './dispatch.ts';

export type Response<T> = { work: Snapshot | null; notes: string[] } & ({ reply: T } | { problem: string });

/** Asks an agent for a reply of some shape. A malformed one is asked for again, once. */
export async function askAgent<T>(run: Run, request: AgentRequest, schema: z.ZodType<T>): Promise<Response<T>> {
  const first = await call(run, request, schema);
  const parsed = read(first, schema);
  if ('reply' in parsed || first.outcome === 'failed') return parsed;
  const text = run.kit.prompt('again', { problem: parsed.problem });
  const again = {
    key: `${request.key}/again`,
    from: first.work?.commit ?? request.from,
    prompt: `${request.prompt}\n${text}`,
    follows: { key: request.key, text },
  };
  return read(await call(run, { ...request, ...again }, schema), schema);
}

function read<T>(result: CallResult, schema: z.ZodType<T>): Response<T> {
  const { outcome, reply, work, detail, ignored } = result;
  const refusals = result.refused ? [describeRefused(result.refused)] : [];
  if (outcome === 'failed') return { work, notes: refusals, problem: `The agent failed: ${detail}` };
  const parsed = parseReply(schema, reply);
  const remedy = ignored ? 'If the work needs an ignored file, `git add --force` it or name it in "amend".' : '';
  const notes = [detail, ...notCommitted(result), remedy, result.formatting ?? '', ...refusals].filter(Boolean);
  return { work, notes, ...('reply' in parsed ? parsed : { problem: `The reply was malformed: ${parsed.problem}.` }) };
}

/**
 * Makes a call, or returns its recorded result, so that a step is never paid for twice. An unavailable agent uses up no
 * attempt.
 */
async function call(run: Run, request: AgentRequest, schema: z.ZodType): Promise<CallResult> {
  for (;;) {
    const settled = run.state.settled.get(request.key);
    if (settled) return settled;
    await dispatch(run, continued(run, request), schema);
  }
}

/** If an outage, a stop, a crash or the budget cut off a paid call, the request continues from the work that it left. */
function continued({ state, kit }: Run, request: AgentRequest): AgentRequest {
  const cutOff = state.calls.findLast(
    ({ key, result }) => key === request.key && result?.work && hasReportedCost(result.usage),
  );
  const from = cutOff?.result?.work?.commit;
  return from ? { ...request, from, prompt: `${request.prompt}\n${kit.prompt('continued', {})}` } : request;
}

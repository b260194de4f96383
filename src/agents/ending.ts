import type { AgentExit, AgentResult } from '../core/agents/agent.ts';
import { causeOfCrash } from '../core/checks/failure-text.ts';
import { oneLine } from '../core/text.ts';
import { lastJsonObject } from './last-json.ts';

/** How a call ended, without its model and usage. */
export type CallEnding = Omit<AgentResult, 'model' | 'usage'>;

/** An error that an agent program reported. It never holds text that the model wrote. */
export interface ProviderError {
  message: string;
  status?: number | null | undefined;
  /** The body of the provider's response. Its error codes are more exact than the message. */
  body?: string | undefined;
  resetsAt?: string | null;
}

/** A program that is silent for this long after an error is taken to be waiting out a long `retry-after`. */
export const RETRY_PATIENCE_MS = 90_000;

const UNKNOWN_FLAG = /unknown option|unexpected argument|unrecognized arguments/i;
const OVERFLOW = /context.?(window|length|overflow)|prompt is too long/i;
const USAGE_LIMIT = /(?<!not your )usage.?limit|hit your [\w -]*limit|(daily|weekly|monthly|5-hour)[\w -]* limit/i;
const LIMIT_OF_ONE_MODEL = /switch to another model/i;
const NO_CREDIT =
  /insufficient.(quota|credits?|balance|funds)|credit balance|out of credits|spend cap|with your ChatGPT plan, upgrade|check your plan and billing(?![\s\S]*retry in)/i;
const NO_MODEL =
  /model.?not.?found|(unknown|invalid|no such) model|model\b.{0,120}(not (found|exist|supported|available))/i;
const NO_LOGIN =
  /unauthori[sz]ed|authenticat|(invalid|incorrect|missing|no).{0,12}api.?key|api.?key.{0,12}(missing|not valid)|missing environment variable|not logged in|(log|sign) in again/i;

export const replied = (text: string): CallEnding => ({ outcome: 'replied', reply: lastJsonObject(text), detail: '' });

export const ended = (outcome: CallEnding['outcome'], detail: string): CallEnding => ({
  outcome,
  reply: null,
  detail: oneLine(detail, 400),
});

/** Classifies a provider's error. It counts as an outage unless it shows that waiting will not help. */
export function endingForError({ message, status, body = '', resetsAt = null }: ProviderError): CallEnding {
  const words = `${message}\n${body}`.slice(0, 10_000);
  if (OVERFLOW.test(words)) return ended('failed', message);
  if (LIMIT_OF_ONE_MODEL.test(words)) return { ...ended('unavailable', message), obstacle: { is: 'model' } };
  if (USAGE_LIMIT.test(words)) return { ...ended('unavailable', message), obstacle: { is: 'limit', resetsAt } };
  if (status === 401 || status === 402 || NO_CREDIT.test(words)) return ended('unusable', message);
  if (status === 429 || (status ?? 0) >= 500) return ended('unavailable', message);
  if (status === 404 || NO_MODEL.test(words)) return { ...ended('unavailable', message), obstacle: { is: 'model' } };
  if (status === 403 || NO_LOGIN.test(words)) return ended('unusable', message);
  return ended([400, 413, 422].includes(status ?? 0) ? 'failed' : 'unavailable', message);
}

/**
 * The ending of a program that exited with no result. If it exited by itself before its first event, it refused its
 * flags or settings or cannot run here, so it is unusable.
 */
export const unfinished = (name: string, { code, stderr }: AgentExit, hasBegun: boolean): CallEnding =>
  ended(
    hasBegun || code === null || code > 128 ? 'failed' : 'unusable',
    `${name} exited with ${code ?? 'a signal'} and no result.${UNKNOWN_FLAG.test(stderr) ? ' It may be too old for Loki, so update it.' : ''} ${causeOfCrash(stderr)}`,
  );

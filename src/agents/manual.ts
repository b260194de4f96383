import { type Agent, UNKNOWN_USAGE } from '../core/agent.ts';
import { lastJsonObject } from './last-json.ts';

/** A person who carries the prompt to a chat, and brings back its reply. */
export const manualAgent: Agent = ({ given = '' }) => ({
  argv: ['true'],
  env: {},
  result: () => ({ outcome: 'replied', reply: lastJsonObject(given), detail: '', model: null, usage: UNKNOWN_USAGE }),
});

// What a call of Claude Code has used. Its last event gives the whole cost, but a call that is cut off has no such event.
import { UNKNOWN_USAGE, type Usage } from '../core/agents/agent.ts';
import { metered } from './usage.ts';

type ApiTokens = Record<string, number | undefined>;

interface ModelUsage {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadInputTokens?: number;
  cacheCreationInputTokens?: number;
  costUSD?: number;
}

/** The fields about usage in `--output-format stream-json`. */
export interface UsageEvent {
  type?: string;
  is_error?: boolean;
  parent_tool_use_id?: string | null;
  message?: { id?: string; model?: string; usage?: ApiTokens };
  /** One of the provider's own events, with `--include-partial-messages`. */
  event?: { type?: string; message?: { id?: string }; usage?: ApiTokens };
  total_cost_usd?: number;
  usage?: ApiTokens;
  /** By model, with the sub-agents' share, and without the earlier calls of the conversation. */
  model_usage_since_last_result?: Record<string, ModelUsage>;
}

export class ClaudeUsage {
  /** The tokens of each answer of the model, by its id. */
  private readonly answers = new Map<string | undefined, ApiTokens>();
  /** The id of the answer that the agent, or each of its sub-agents, is receiving. */
  private readonly receiving = new Map<string | null | undefined, string | undefined>();
  private result: UsageEvent | undefined;

  read(line: UsageEvent): void {
    const { type, message, event, parent_tool_use_id: speaker } = line;
    if (type === 'result') this.result = line;
    if (type === 'assistant' && message?.usage && !this.answers.has(message.id))
      this.answers.set(message.id, message.usage);
    // An `assistant` event counts only the first token of output. The real number comes at the end of the answer.
    if (event?.type === 'message_start') this.receiving.set(speaker, event.message?.id);
    const answer = event?.type === 'message_delta' && this.answers.get(this.receiving.get(speaker));
    if (answer) answer.output_tokens = event.usage?.output_tokens ?? answer.output_tokens;
  }

  get total(): Usage {
    const heard = this.answers.size > 0 ? usageOfAnswers(undefined, [...this.answers.values()]) : UNKNOWN_USAGE;
    if (!this.result) return heard;
    const stated = usageOfResult(this.result);
    // After an error, the result may leave out answers that were paid for.
    return this.result.is_error && (heard.inputTokens ?? 0) > (stated.inputTokens ?? 0) ? heard : stated;
  }
}

function usageOfAnswers(usd: number | undefined, answers: readonly ApiTokens[]): Usage {
  const sum = (key: string): number => answers.reduce((all, one) => all + (one[key] ?? 0), 0);
  const cached = sum('cache_read_input_tokens');
  const input = sum('input_tokens') + cached + sum('cache_creation_input_tokens');
  return metered(usd, { input, cached, output: sum('output_tokens') });
}

function usageOfResult({ total_cost_usd, usage = {}, model_usage_since_last_result: byModel = {} }: UsageEvent): Usage {
  if (Object.keys(byModel).length === 0) return usageOfAnswers(total_cost_usd, [usage]);
  const sum = (key: keyof ModelUsage): number => Object.values(byModel).reduce((all, one) => all + (one[key] ?? 0), 0);
  const cached = sum('cacheReadInputTokens');
  const input = sum('inputTokens') + cached + sum('cacheCreationInputTokens');
  return metered(sum('costUSD'), { input, cached, output: sum('outputTokens') });
}

import type { Agent, AgentExit, CallOutcome, Obstacle, Usage } from '../core/agents/agent.ts';
import { causeOfCrash } from '../core/checks/failure-text.ts';
import { parseJson } from '../system/files.ts';
import { lastJsonObject } from './last-json.ts';
import { serversFile } from './mcp-servers.ts';
import { asObject } from './settings/user-files.ts';
import { timestampOf } from './timestamp.ts';
import { usageOf } from './usage.ts';

const EX_TEMPFAIL = 75;

/**
 * Any program: the prompt on stdin, the reply as the last JSON object on stdout. Before its reply, it may print lines of
 * `{"usage": …}` with what it has spent so far.
 */
export const commandAgent =
  (argv: string[]): Agent =>
  (job, { home, servers }) => {
    let reported: unknown;
    return {
      argv,
      env: { LOKI_MODEL: job.model ?? undefined, LOKI_MCP_CONFIG: serversFile(home, servers)?.file },
      files: serversFile(home, servers)?.files ?? {},
      readUsage(line) {
        if (!/^\s*\{\s*"usage"/.test(line) || job.prompt.includes(line)) return;
        const { usage, ...others } = asObject(parseJson(line));
        if (usage && Object.keys(others).length === 0) reported = usage;
      },
      spending: () => ({ model: job.model, usage: usageIn(reported) }),
      result(exit) {
        // A program may echo its prompt, and JSON quoted there is no reply.
        const reply = lastJsonObject(exit.stdout.split(job.prompt.trim()).at(-1) ?? '');
        return {
          outcome: outcomeOf(exit),
          ...(exit.code === EX_TEMPFAIL && obstacleIn(reply)),
          reply,
          detail:
            exit.code === 0
              ? ''
              : `${argv[0]} exited with ${exit.code ?? 'a signal'}. ${causeOfCrash(exit.stderr)}`.trim(),
          model: job.model,
          usage: usageIn(asObject(reply).usage ?? reported),
        };
      },
    };
  };

function usageIn(reported: unknown): Usage {
  const usage = asObject(reported);
  return usageOf(
    usage.costUsd ?? usage.cost_usd ?? usage.usd ?? usage.cost,
    usage.inputTokens ?? usage.input_tokens,
    usage.outputTokens ?? usage.output_tokens,
  );
}

const outcomeOf = ({ code }: AgentExit): CallOutcome =>
  code === 0 ? 'replied' : code === EX_TEMPFAIL ? 'unavailable' : 'failed';

function obstacleIn(reply: unknown): { obstacle?: Obstacle } {
  const { unavailable, resetsAt } = Object(reply) as Record<string, unknown>;
  if (unavailable === 'model') return { obstacle: { is: 'model' } };
  if (unavailable !== 'limit' && resetsAt === undefined) return {};
  return { obstacle: { is: 'limit', resetsAt: timestampOf(resetsAt) } };
}

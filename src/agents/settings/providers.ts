import type { Variables } from '../../core/agents/agent.ts';
import { pick } from './user-files.ts';

const COMMON = 'ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI|DEEPSEEK|MISTRAL|GROQ|XAI|OLLAMA';

const SPECIAL: [RegExp, RegExp][] = [
  [/bedrock/, /^AWS_/],
  [/vertex/, /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+|VERTEX_\w+)|VERTEX\w+|CLOUD_ML_REGION)$/],
  [/^azure/, /^AZURE_(API_\w+|OPENAI_\w+|RESOURCE_NAME)$/],
  [/^(google|gemini)/, /^(GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI)_API_(KEY|BASE)$/],
];

/** The environment variables of one provider. If no provider is chosen, those of all the common providers. */
export function providerVariables(env: Variables, provider: string | null): Variables {
  const prefix = provider?.replace(/[-_](native|compatible|chat)$/, '').replace(/\W/g, '_') ?? COMMON;
  const special = SPECIAL.find(([name]) => name.test(provider ?? ''))?.[1];
  return pick(env, special ?? new RegExp(`^(${prefix.toUpperCase()})_(API_KEY|API_BASE|BASE_URL)$`));
}

/** The provider of a model that is written as `provider/name`. */
export const providerOf = (model: string | null): string | null => model?.match(/^([^/]+)\//)?.[1] ?? null;

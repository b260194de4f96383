// The variables and the hosts of the providers that several agent programs can use.
import type { Variables } from '../../core/agents/agent.ts';
import { asObject, pick, type Settings } from './user-files.ts';

const COMMON = 'ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI|DEEPSEEK|MISTRAL|GROQ|XAI|OLLAMA';

const SPECIAL: [RegExp, RegExp][] = [
  [/bedrock/, /^AWS_/],
  [/vertex/, /^(GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_\w+|VERTEX_\w+)|VERTEX\w+|CLOUD_ML_REGION)$/],
  [/^foundry/, /^AZURE_(CLIENT_\w+|TENANT_ID|FEDERATED_TOKEN_FILE|AUTHORITY_HOST)$/],
  [/^azure/, /^AZURE_(API_\w+|OPENAI_\w+|RESOURCE_NAME)$/],
  [/^(google|gemini)/, /^(GEMINI|GOOGLE|GOOGLE_GENERATIVE_AI)_API_(KEY|BASE)$/],
];

/** The environment variables of one provider. If no provider is chosen, those of all the common providers. */
export function providerVariables(env: Variables, provider: string | null): Variables {
  const prefix = provider?.replace(/[-_](native|compatible|chat)$/, '').replace(/\W/g, '_') ?? COMMON;
  const special = SPECIAL.find(([name]) => name.test(provider ?? ''))?.[1];
  return pick(env, special ?? new RegExp(`^(${prefix.toUpperCase()})_(API_KEY|API_BASE|BASE_URL)$`));
}

/** Each provider's API, and where it renews a login. */
const COMMON_HOSTS: [RegExp, string[]][] = [
  [/^(anthropic|claude)/, ['api.anthropic.com', 'claude.ai', 'platform.claude.com']],
  [/^openai(?!-compatible)/, ['api.openai.com', 'chatgpt.com', 'auth.openai.com']],
  [/^openrouter/, ['openrouter.ai']],
  [/^(google$|gemini)/, ['generativelanguage.googleapis.com']],
  [/^deepseek/, ['api.deepseek.com']],
  [/^mistral/, ['api.mistral.ai']],
  [/^groq/, ['api.groq.com']],
  [/^xai/, ['api.x.ai']],
];

/** Anyone can rent a name under a cloud's domain, so a pattern holds only the user's own region or resource. */
function otherHosts(env: Variables): [RegExp, string[]][] {
  const region = env.AWS_REGION ?? env.AWS_REGION_NAME ?? env.AWS_DEFAULT_REGION ?? '*-*-*';
  const ofAws = ['bedrock', 'bedrock-runtime', 'sts', 'oidc', 'portal.sso'].map(
    (name) => `${name}.${region}.amazonaws.com`,
  );
  const ofGoogle = ['aiplatform', '*-aiplatform', 'aiplatform.*.rep', 'claude', 'oauth2', 'sts', 'iamcredentials'];
  const named = (resource: string | undefined, domain: string): string[] => (resource ? [`${resource}.${domain}`] : []);
  return [
    [/bedrock/, [...ofAws, `bedrock-mantle.${region}.api.aws`, `aws-external-anthropic.${region}.api.aws`]],
    [/vertex/, ofGoogle.map((name) => `${name}.googleapis.com`)],
    [/^foundry/, ['login.microsoftonline.com', ...named(env.ANTHROPIC_FOUNDRY_RESOURCE, 'services.ai.azure.com')]],
    [/^azure/, named(env.AZURE_RESOURCE_NAME, 'openai.azure.com')],
    [/^github.copilot/, ['api.github.com', '*.githubcopilot.com']],
    [/^cline/, ['api.cline.bot', 'api.workos.com']],
    [/^opencode/, ['opencode.ai']],
    [/^ollama/, ['localhost:11434']],
    [/^lm.?studio/, ['localhost:1234']],
  ];
}

/** The usual hosts of one provider. If no provider is chosen, those of all the common providers. */
export const providerHosts = (env: Variables, provider: string | null): string[] =>
  (provider === null
    ? COMMON_HOSTS
    : [...COMMON_HOSTS, ...otherHosts(env)].filter(([name]) => name.test(provider))
  ).flatMap(([, hosts]) => hosts);

/** The provider of a model that is written as `provider/name`. */
export const providerOf = (model: string | null): string | null => model?.match(/^([^/]+)\//)?.[1] ?? null;

/**
 * One provider's entry in a table of providers, or the whole table if none is chosen. An entry that is named by a URL
 * stays, as opencode fetches an organisation's settings with it.
 */
export const entriesOfProvider = (table: unknown, provider: string | null): Settings =>
  Object.fromEntries(
    Object.entries(asObject(table)).filter(([name]) => !provider || name === provider || /^https?:/.test(name)),
  );

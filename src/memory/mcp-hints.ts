interface Hint {
  server: string;
  /** What the spec must say. */
  spec: RegExp;
  /** What the spec or one of the project's manifests must also say. */
  stack?: RegExp;
}

const HINTS: Hint[] = [
  { server: 'Figma (the spec links to a design)', spec: /figma\.com\/(design|file|proto)\//i },
  { server: 'Sentry (the spec links to an error)', spec: /sentry\.io\/\S{0,100}issues\//i },
  {
    server: 'GitHub (the spec links to an issue)',
    spec: /github\.com\/[\w.-]{1,100}\/[\w.-]{1,100}\/(issues|pull)\/\d/i,
  },
  { server: 'Linear (the spec links to an issue)', spec: /linear\.app\/[\w-]{1,100}\/issue\//i },
  { server: 'Atlassian (the spec links to a ticket or page)', spec: /atlassian\.net\/(browse|wiki)\//i },
  {
    server: 'Playwright (to look at the pages)',
    spec: /\b(pages?|buttons?|dialogs?|modals?|layout|responsive|browser)\b/i,
    stack: /"(react-dom|vue|svelte|next|astro|@angular\/core|@playwright\/test)"/,
  },
  {
    server: 'PostgreSQL (to read the schema)',
    spec: /\b(migrations?|schema|sql|database)\b/i,
    stack: /"pg"|\b(postgres(ql)?|psycopg\d?|asyncpg|pgx)\b/i,
  },
];

/** The MCP servers that would let an agent see what this spec talks about. */
export async function helpfulServers(spec: string, readManifests: () => Promise<string>): Promise<string[]> {
  const hinted = HINTS.filter((hint) => hint.spec.test(spec));
  const known = hinted.some(({ stack }) => stack) ? `${spec}\n${await readManifests()}` : '';
  return hinted.filter(({ stack }) => !stack || stack.test(known)).map(({ server }) => server);
}

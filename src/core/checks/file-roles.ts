// What part a file plays in a project, judged by its path alone.

const anyOf = (...patterns: RegExp[]): ((file: string) => boolean) => {
  return (file) => patterns.some((pattern) => pattern.test(file));
};

/** Where the journeys that Loki runs itself are kept, with their helpers. */
export const JOURNEYS_FOLDER = 'loki/journeys/';

export const isInJourneys = (file: string): boolean => file.startsWith(JOURNEYS_FOLDER);

export const isJourney = (file: string): boolean => isInJourneys(file) && file.endsWith('.journey.mjs');

/** Tests, and the fixtures and helpers that live with them. */
export const isTestFile = anyOf(
  /(^|\/)(tests?|__tests__|__mocks__|__snapshots__|__fixtures__|testdata|e2e)\//,
  /(^|\/)spec\/.*(?<!\.md)$/,
  /[._-](test|spec)\.[cm]?[jt]sx?$/,
  /(^|\/)test(-[^/]*)?\.[cm]?[jt]sx?$/,
  /(^|\/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$/,
  /_test\.go$/,
  /\.(snap|golden)$/,
  /^loki\/journeys\//,
  /(^|\/)cypress\/|\.(cy|e2e)\.[jt]sx?$/,
);

/** Where a task that only adds tests may write. */
export const TEST_GLOBS = ['**/{test,tests,__tests__,spec,testdata}/**', '**/*{.test,.spec,_test}.*', '**/test_*.py'];

/** In a project without tests, that task may also edit these, to add a way to run them. */
export const TEST_SETUP_FILES = ['package.json', 'pyproject.toml', 'Makefile'];

/** Settings that decide what a build, a linter or a test runner accepts. */
export const isRuleFile = anyOf(
  /(^|\/)(GNUmakefile|[Mm]akefile|[Jj]ustfile|[^/]+\.mk)$/,
  /(^|\/)(jest|vitest|vite|babel|eslint|prettier|stylelint|oxlint)\.(config|setup|workspace)[^/]*$/,
  /(^|\/)\.(eslint|prettier|stylelint|oxlint|mocha|babel|swc|c8|nyc|npm|yarn|coverage|pylint)(rc|ignore)[^/]*$/,
  /(^|\/)([jt]sconfig[^/]*\.json|biome\.jsonc?|bunfig\.toml|node\.config\.json|turbo\.json|pnpm-workspace\.yaml)$/,
  /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|\.?mypy\.ini|\.?ruff\.toml|\.flake8|pyrightconfig\.json)$/,
  /(^|\/)(conftest|noxfile|sitecustomize|usercustomize)\.py$/,
  /(^|\/)(\.golangci\.[a-z]+|\.?clippy\.toml|\.?rustfmt\.toml|\.cargo\/(config(\.toml)?|audit\.toml)|nextest\.toml)$/,
  /(^|\/)(mvnw|gradlew|\.mvn\/.+|gradle\/wrapper\/.+|buildSrc\/src\/.+|gradle\.properties|junit-platform\.properties)$/,
  /(^|\/)((?!(build|settings)\.gradle)[^/]+\.gradle(\.kts)?|(checkstyle|spotbugs|pmd)[^/]*\.xml)$/,
);

export const isLockfile = anyOf(
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
  /(^|\/)(Cargo\.lock|go\.sum|poetry\.lock|uv\.lock|Pipfile\.lock|gradle\.lockfile)$/,
);

export const isManifest = anyOf(
  /(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod|requirements[^/]*\.txt)$/,
  /(^|\/)(pom\.xml|(build|settings)\.gradle(\.kts)?|[^/]+\.versions\.toml)$/,
);

/** A loki.yaml in any folder counts, as it sets the rules for whoever starts Loki there. */
export const isLokiFile = anyOf(
  /(^|\/)loki\.yaml$/,
  /^loki\.yml$/,
  /^\.loki(\/|$)/,
  /^loki\/(playbooks|personas|skills)(\/|$)/,
  /^loki\/promises\.yaml$/,
);

/** Text for people. Some tools read their settings from a .txt file. */
export const isProse = (file: string): boolean =>
  /\.(md|markdown|txt|rst|adoc)$/i.test(file) &&
  !/(^|\/)(((dev|tests?|docs?|lint|ci|build)[-_])?(requirements|constraints)[^/]*|requirements\/[^/]*|CMakeLists|robots|runtime)\.txt$/.test(
    file,
  );

/** Files that an agent reads as instructions. Many tools keep those in dot folders, so every dot folder counts. */
const instructsAgents = anyOf(
  /(^|\/)(AGENTS?|CLAUDE|GEMINI|QWEN|SKILL|CONVENTIONS)(\.(local|override))?\.md$/i,
  /(^|\/)\.[^/]+\//,
);

/** Where a playbook's phases keep their documents. Everything else is the product. */
export const LIFECYCLE_FOLDER = 'docs/lifecycle/';

export const isLifecycleDocument = (file: string): boolean =>
  file.startsWith(LIFECYCLE_FOLDER) &&
  /^\w[\w.-]*\.(md|ya?ml)$/.test(file.slice(LIFECYCLE_FOLDER.length)) &&
  !instructsAgents(file);

/** What a persona with the scope `documents` may write. */
export const isDocument = (file: string): boolean =>
  isLifecycleDocument(file) || (isProse(file) && !instructsAgents(file) && !isLokiFile(file) && !isTestFile(file));

const isCi = anyOf(
  /^\.((github|gitea|forgejo)\/(workflows|actions)|gitlab\/ci|circleci|buildkite|woodpecker)\//,
  /^(\.(gitlab-ci|travis|drone|woodpecker)|(azure|bitbucket)-pipelines|cloudbuild|\.?appveyor)\.ya?ml$/,
  /(^|\/)Jenkinsfile$/,
);

const isDeployment = anyOf(
  /(^|\/)((Docker|Container)file(\.(?![cm]?[jt]sx?$|py$|go$|rs$)[\w-]+)?|[^/]+\.[Dd]ockerfile|Procfile)$/,
  /(^|\/)((docker-)?compose(\.[\w-]+)?|serverless|render|Chart|kustomization|skaffold|Pulumi)\.ya?ml$/,
  /(^|\/)((fly|netlify|wrangler|railway)\.toml|(vercel|wrangler|cdk)\.jsonc?|deploy[\w-]*\.sh)$/,
  /(^|\/)(deploy(ments?)?|k8s|kubernetes|helm|ansible|terraform)\/.*\.(ya?ml|json|toml|sh|tpl|conf|service)$/,
  /\.(tf|tfvars|bicep)$/,
);

/** Code that runs migrations may live in the same folder, so the file must be SQL or be named like a version. */
const isMigration = anyOf(
  /(^|\/)(migrations?|migrate|drizzle)\/(.*\.sql$|(.*\/)?[Vvm]?\d)/i,
  /(^|\/)(alembic|migrations)\/versions\/[^/]+\.py$/,
);

/** The part that a file plays in building, shipping or upgrading the product, if any. */
export function operationsRole(file: string): 'ci' | 'deployment' | 'migration' | null {
  if (isProse(file)) return null;
  if (isCi(file)) return 'ci';
  if (isTestFile(file)) return null;
  return isDeployment(file) ? 'deployment' : isMigration(file) ? 'migration' : null;
}

/** Files that run with more rights than the code, or hold secrets. */
export const isSensitive = anyOf(
  /^\.(github|gitlab|circleci|ci|husky|githooks|buildkite|claude|codex|vscode|devcontainer)\//,
  /(^|\/)(\.gitlab-ci\.yml|Jenkinsfile|Dockerfile[^/]*|(docker-)?compose[^/]*\.ya?ml|CODEOWNERS)$/,
  /(^|\/)(\.env(rc|\.(?!example|sample)[^/]*)?|\.gitattributes|\.gitmodules|\.mcp\.json|AGENTS\.md|CLAUDE\.md)$/,
  /(^|\/)(migrations?|deploy|terraform)\//,
  /\.(pem|key|tf)$/,
);

export const isComponent = (file: string): boolean =>
  /\.([jt]sx|vue|svelte|astro|component\.(ts|html))$/.test(file) && !/\.stories\./.test(file) && !isTestFile(file);

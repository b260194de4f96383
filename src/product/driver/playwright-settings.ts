// Writes the settings with which Playwright Test runs journeys, or files of the project's own suite.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { JOURNEYS_FOLDER } from '../../core/checks/file-roles.ts';
import { escapeRegExp } from '../../core/text.ts';
import { writeFile } from '../../system/files.ts';
import { shipped } from '../../system/paths.ts';
import type { Job, JourneyJob } from '../protocol.ts';
import type { FixtureOptions } from './fixture.ts';
import { DESKTOP } from './observe.ts';

export interface Settings {
  /** Playwright's command-line program, and its arguments. */
  argv: string[];
  /** The folder that stands for the repository's root. */
  root: string;
  resultsFile: string;
}

const TEST_MS = 90_000;
const ACTION_MS = 10_000;

const json = JSON.stringify;

function commonSettings({ output }: Job, { trialMs, switches }: JourneyJob, resultsFile: string): object {
  return {
    // A retry would find the data of the first try, and could pass for that reason. Loki retries on a fresh product.
    retries: 0,
    workers: 1,
    forbidOnly: true,
    maxFailures: switches && trialMs ? 1 : 0,
    updateSnapshots: 'none',
    captureGitInfo: { commit: false, diff: false },
    outputDir: path.join(output, 'results'),
    reporter: [['json', { outputFile: resultsFile }], ['line']],
    ...(trialMs && { timeout: trialMs }),
  };
}

/**
 * Copies the journeys to a folder of their own, in which `@playwright/test` is Loki's. So the project needs no dependency,
 * and its own version of Playwright, if it has one, is not mixed with Loki's.
 */
export function settingsForJourneys(job: Job, journeys: JourneyJob, url: string): Settings {
  const root = path.join(job.output, 'journeys');
  const resultsFile = path.join(job.output, 'results.json');
  fs.cpSync(JOURNEYS_FOLDER, path.join(root, JOURNEYS_FOLDER), { recursive: true });
  const standIn = path.join(root, 'node_modules/@playwright/test');
  const real = json(pathToFileURL(path.join(job.playwright, 'index.mjs')).href);
  const fixture = shipped('dist', 'product', 'fixture.mjs');
  const { switches: folder, trialMs, keepsTraces } = journeys;
  const options: FixtureOptions = {
    takesPictures: !trialMs && !folder,
    secretsFile: path.join(job.output, 'secrets.json'),
    ...(folder && { switches: { module: shipped('kit', 'probes', 'mutants', 'page.cjs'), folder } }),
  };
  writeFile(options.secretsFile, json(job.secrets));
  writeFile(path.join(standIn, 'package.json'), json({ name: '@playwright/test', exports: './index.mjs' }));
  writeFile(
    path.join(standIn, 'index.mjs'),
    `import { test as plain } from ${real};\nimport { withEvidence } from ${json(pathToFileURL(fixture).href)};\n` +
      `export * from ${real};\nexport const test = withEvidence(plain, ${json(options)});\nexport default test;\n`,
  );
  const settings = {
    timeout: TEST_MS,
    ...commonSettings(job, journeys, resultsFile),
    testDir: root,
    testMatch: '*.journey.mjs',
    build: { external: [fixture, shipped('kit', '**')] },
    use: {
      baseURL: url,
      // Only a deployed product can be expected to have a valid certificate.
      ignoreHTTPSErrors: url.startsWith('https:') && !journeys.deployedAt,
      viewport: DESKTOP,
      actionTimeout: ACTION_MS,
      trace: keepsTraces ? 'retain-on-failure' : 'off',
      launchOptions: { executablePath: job.browser ?? path.join(root, 'no-browser') },
    },
  };
  const file = path.join(root, 'playwright.config.mjs');
  writeFile(file, `export default ${json(settings)};\n`);
  return { argv: argumentsFor(job.playwright, file, root, journeys), root, resultsFile };
}

/**
 * The project's own settings and its own Playwright, with one project in the machine's browser. The new file lies
 * beside the old one, as paths in the settings start there. Without a `url`, the suite starts the product itself.
 */
export function settingsForSuite(job: Job, journeys: JourneyJob, suite: string, url: string | null): Settings {
  const root = process.cwd();
  const resultsFile = path.join(job.output, 'results.json');
  const own = path.resolve(suite);
  const use = {
    browserName: 'chromium',
    headless: true,
    video: 'off',
    screenshot: journeys.trialMs ? 'off' : 'on',
    trace: journeys.keepsTraces ? 'retain-on-failure' : 'off',
    ...(url && { baseURL: url }),
    ...(url?.startsWith('https:') && { ignoreHTTPSErrors: true }),
  };
  const file = path.join(
    path.dirname(own),
    `loki-${path
      .basename(own)
      .replace(/\.c?js$/, '.ts')
      .replace(/\.cts$/, '.ts')}`,
  );
  writeFile(
    file,
    `import imported from ${json(`./${path.basename(own)}`)};
const own = imported.default ?? imported;
const inOurBrowser = (use) => ({ ...use, ...${json(use)}, channel: undefined,
  launchOptions: { ...use?.launchOptions, executablePath: ${json(job.browser ?? path.join(root, 'no-browser'))} } });
const all = own.projects ?? [{}];
const isNeededByAnother = ({ name }) => all.some((other) => other.dependencies?.includes(name) || other.teardown === name);
const isChromium = ({ use }) => (use?.browserName ?? use?.defaultBrowserType ?? 'chromium') === 'chromium';
const mains = all.filter((project) => !isNeededByAnother(project));
const main = mains.find(isChromium) ?? mains[0];
const projects = all.filter((project) => project === main || isNeededByAnother(project))
  .map((project) => ({ ...project, retries: 0, use: inOurBrowser({ ...own.use, ...project.use }) }));
export default { ...own, ...${json(commonSettings(job, journeys, resultsFile))}, projects };
`,
  );
  const playwright = path.dirname(createRequire(own).resolve('@playwright/test/package.json'));
  return { argv: argumentsFor(playwright, file, root, journeys), root, resultsFile };
}

/** Playwright reads each file argument as a regular expression. */
const argumentsFor = (playwright: string, settings: string, root: string, { files }: JourneyJob): string[] => [
  ...[path.join(playwright, 'cli.js'), 'test', '--config', settings],
  ...files.map((file) => `${escapeRegExp(path.join(root, file))}$`),
];

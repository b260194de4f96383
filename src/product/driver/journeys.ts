// Runs Playwright Test, and reads its results.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { JSONReport, JSONReportSpec, JSONReportSuite } from '@playwright/test/reporter';
import { parseJson, readIfExists } from '../../system/files.ts';
import { Tail } from '../../system/process/output.ts';
import { type Exchange, type Job, type JourneyReport, nothingSeen, type Report, type Seen } from '../protocol.ts';
import { NO_BROWSER, whyNotStarted } from './browser.ts';
import type { Settings } from './playwright-settings.ts';

type Results = Pick<Report, 'journeys' | 'browserFault' | 'runnerFault'>;

export async function runJourneys(job: Job, settings: Settings, variables: Record<string, string>): Promise<Results> {
  const output = new Tail(4096);
  const env = { ...process.env, ...variables };
  const child = spawn(process.execPath, settings.argv, { env, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => output.add(chunk));
  await once(child, 'exit');

  const results = parseJson(readIfExists(settings.resultsFile) ?? '') as JSONReport | undefined;
  if (!results) return { journeys: [], runnerFault: output.text };
  const fileOf = (name: string): string => path.relative(settings.root, path.resolve(results.config.rootDir, name));
  const plain = (text: string): string =>
    stripVTControlCharacters(text).replaceAll(`file://${settings.root}/`, '').replaceAll(`${settings.root}/`, '');
  const journeys = results.suites
    .flatMap((file) => specsIn(file, []).flatMap(([spec, titles]) => reportsOf(spec, titles, fileOf(file.file), job)))
    .map((journey) => ({ ...journey, message: plain(journey.message) }));

  const launch = journeys.find(({ message }) => /^(Error: )?browserType\.launch/.test(message));
  if (launch) return { journeys: [], browserFault: job.browser ? whyNotStarted(launch.message) : NO_BROWSER };
  const errors = results.errors.map(({ message = '' }) => plain(message));
  if (journeys.length > 0) return { journeys };
  // One file that does not load keeps all from running. The caller then runs each alone.
  const [only, more] = job.work.is === 'journeys' ? job.work.files : [];
  if (!only || more) return { journeys };
  return { journeys: [{ ...nothingSeen(), file: only, path: [], status: 'fail', message: errors.join('\n'), ms: 0 }] };
}

const specsIn = ({ specs, suites = [] }: JSONReportSuite, titles: string[]): [JSONReportSpec, string[]][] => [
  ...specs.map((spec): [JSONReportSpec, string[]] => [spec, [...titles, spec.title]]),
  ...suites.flatMap((suite) => specsIn(suite, [...titles, suite.title])),
];

function reportsOf({ tests }: JSONReportSpec, titles: string[], file: string, { secrets }: Job): JourneyReport[] {
  return tests.map(({ status, expectedStatus, results: [result] }) => {
    const attached = (name: string): { path?: string; body?: string } | undefined =>
      result?.attachments.find((attachment) => attachment.name === name);
    const parsed = (name: string): unknown => parseJson(Buffer.from(attached(name)?.body ?? '', 'base64').toString());
    // Loki cannot mask what Playwright records by itself. A trace holds every request, and a film of the page.
    const [picture, trace] = secrets.length > 0 ? [] : [attached('screenshot')?.path, attached('trace')?.path];
    const seen = (parsed('seen') as Seen | undefined) ?? nothingSeen();
    return {
      ...seen,
      pictures: { ...(picture && { desktop: picture }), ...seen.pictures },
      file,
      path: titles,
      // A journey that is marked as expected to fail shows nothing.
      status: status === 'unexpected' ? 'fail' : status === 'skipped' || expectedStatus !== 'passed' ? 'skip' : 'pass',
      message: result?.errors.map(({ message }) => message).join('\n') ?? '',
      ms: result?.duration ?? 0,
      ...(trace && { trace }),
      exchanges: (parsed('exchanges') as Exchange[] | undefined) ?? [],
    };
  });
}

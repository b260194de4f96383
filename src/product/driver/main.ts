// The driver: `node driver.mjs JOB.json`, in a checkout. It starts the product, does one piece of work, and ends it again.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectBridge } from '../bridge.ts';
import {
  APP_URL,
  addressesOf,
  type Job,
  type JourneyJob,
  type Notice,
  REPORT_FILE,
  RESTART_URL,
  type Report,
  type Startup,
  urlOf,
} from '../protocol.ts';
import { describeForHand, jobForHand } from './by-hand.ts';
import { sendRequests } from './exchanges.ts';
import { watchHomeData } from './home-data.ts';
import { runJourneys } from './journeys.ts';
import { PageLoader } from './pages.ts';
import { settingsForJourneys, settingsForSuite } from './playwright-settings.ts';
import { serveRestarts } from './restart.ts';
import { RunningProduct } from './running-product.ts';

type Findings = Partial<Report> & Pick<Report, 'startup'>;

/** A proxy gives these while the server behind it is still starting. */
const NOT_YET = /\b50[234]\b|nothing listens/;
const LATE_PORT_MS = 1500;

const tell = (notice: Notice): void => void process.stdout.write(`${JSON.stringify(notice)}\n`);

const addressOf = (startup: Startup | null): string | null => (startup?.is === 'up' && addressesOf(startup)[0]) || null;

async function loadPages(job: Job, product: RunningProduct, startup: Startup): Promise<Findings> {
  const url = addressOf(startup);
  if (!url) return { startup };
  const loader = new PageLoader(job);
  let loaded = await loader.loadAll(url);
  const faults = loaded.pages.flatMap((page) => page.faults).filter(({ kind }) => kind !== 'no-page');
  if (faults.length > 0) {
    const known = product.ports.size;
    await product.settle(LATE_PORT_MS);
    // Any other fault stands, even if it shows only on the very first visit.
    if (product.ports.size > known || faults.some(({ text }) => NOT_YET.test(text))) loaded = await loader.loadAll(url);
  }
  await loader.close();
  return { startup: (await product.crash()) ?? startup, ...loaded };
}

/**
 * One start command may run an API and a front end that expects the API on its usual port. PORT then breaks a product
 * that works for its users, so such a product is also tried without.
 */
async function startAndLoad(job: Job, product: RunningProduct, loads: boolean): Promise<Findings> {
  const look = async (startup: Startup): Promise<Findings> =>
    loads || product.ports.size > 1 ? loadPages(job, product, startup) : { startup };
  const isSound = ({ startup, pages = [] }: Findings): boolean =>
    startup?.is === 'up' && pages.every(({ faults }) => faults.every(({ kind }) => kind === 'no-page'));
  const first = await look(await product.start());
  const hasSeveral = product.ports.size > 1 || /EADDRINUSE|already in use/i.test(product.log);
  if (isSound(first) || !product.givesPort || !hasSeveral) return first;
  product.givesPort = false;
  return look(await product.restart());
}

async function tryJourneys(job: Job, product: RunningProduct, journeys: JourneyJob): Promise<Findings> {
  const { suite, deployedAt } = journeys;
  if (deployedAt) {
    // Loki cannot restart a deployed product, so a journey that asks for that goes on without it.
    const { port } = await serveRestarts({
      restart: async () => ({ is: 'up', ports: [], followsPort: false, servesPages: false }),
    });
    const variables = { [APP_URL]: deployedAt, [RESTART_URL]: urlOf(port) };
    return { startup: null, ...(await runJourneys(job, settingsForJourneys(job, journeys, deployedAt), variables)) };
  }
  if (suite?.startsProduct)
    return { startup: null, ...(await runJourneys(job, settingsForSuite(job, journeys, suite.settings, null), {})) };
  const { startup } = await startAndLoad(job, product, false);
  const url = addressOf(startup);
  if (!url) return { startup };
  const variables = { [APP_URL]: url, [RESTART_URL]: urlOf((await serveRestarts(product)).port) };
  const settings = suite
    ? settingsForSuite(job, journeys, suite.settings, url)
    : settingsForJourneys(job, journeys, url);
  return { startup, ...(await runJourneys(job, settings, variables)) };
}

/** Returns when the product has crashed, or Loki has gone. */
async function serve(job: Job, product: RunningProduct, socket: string | null): Promise<Findings> {
  let isWanted = true;
  if (socket)
    connectBridge(socket, () => {
      isWanted = false;
    });
  const { startup } = await startAndLoad(job, product, false);
  if (startup?.is !== 'up') return { startup };
  const restarter = await serveRestarts(product);
  tell({ startup, restartPort: restarter.port });
  while (isWanted) {
    await sleep(250);
    const crash = restarter.isRestarting() ? null : await product.crash();
    if (crash) tell({ startup: crash, restartPort: restarter.port });
    // It can still be restarted, so the driver stays.
    while (crash && isWanted && !restarter.isRestarting()) await sleep(250);
  }
  return { startup };
}

async function perform(job: Job): Promise<Report> {
  const { work } = job;
  const product = new RunningProduct(job, work.is === 'serve' ? (log) => tell({ log }) : undefined);
  const removeHomeData = job.hasPrivateHome ? watchHomeData() : null;
  const quit = (): Promise<void> => product.end().finally(() => process.exit(1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, quit);
  // Without a sandbox, nothing else would end the product after Loki was killed.
  const parent = process.ppid;
  setInterval(() => process.ppid !== parent && quit(), 500);
  process.stdout.on('error', quit);
  const find = async (): Promise<Findings> => {
    const missing = await product.startServices();
    if (missing) return { startup: missing };
    if (work.is === 'serve') return serve(job, product, work.socket);
    if (work.is === 'requests') {
      const { startup } = await startAndLoad(job, product, false);
      const addresses = startup?.is === 'up' ? addressesOf(startup) : [];
      return { startup, exchanges: await sendRequests(addresses, work.requests) };
    }
    return work.is === 'journeys' ? tryJourneys(job, product, work) : startAndLoad(job, product, true);
  };
  try {
    return { pages: [], journeys: [], ...(await find()), log: product.log };
  } finally {
    await product.end();
    await removeHomeData?.();
  }
}

/** Where Loki has started the product for the agent, the journeys use that one. Returns the exit code. */
async function performByHand(given: Job, named: readonly string[]): Promise<number> {
  const job = jobForHand(given, named);
  if (typeof job === 'string' || job.work.is !== 'journeys') {
    console.error(job);
    return 2;
  }
  const url = process.env[APP_URL];
  const report = url
    ? { startup: null, log: '', pages: [], ...(await runJourneys(job, settingsForJourneys(job, job.work, url), {})) }
    : await perform(job);
  console.log(describeForHand(report));
  return Number(report.journeys.length === 0 || report.journeys.some(({ status }) => status === 'fail'));
}

const [first = '', ...rest] = process.argv.slice(2);
if (first === '--site') (await import('./static-site.ts')).serveSite(rest[0] ?? '.');
else {
  const job = JSON.parse(fs.readFileSync(first, 'utf8')) as Job;
  if (job.work.is === 'by-hand') process.exit(await performByHand(job, rest));
  fs.writeFileSync(path.join(job.output, REPORT_FILE), JSON.stringify(await perform(job)));
  process.exit(0);
}

// Keeps a commit's product running, for a person or an agent. It has a checkout of its own, and the checks' sandbox.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Project } from '../core/checks/check.ts';
import { LokiError } from '../core/errors.ts';
import { parseJson, removeFolder } from '../system/files.ts';
import { commandFor } from '../toolchains/commands.ts';
import { Checkout, type Workspace } from '../workspace/checkout.ts';
import { type CommandResult, succeeded } from '../workspace/command-result.ts';
import { sharesPorts } from '../workspace/ports.ts';
import { provideCompiledDependencies } from '../workspace/setup/compiled-dependencies.ts';
import { setUp } from '../workspace/setup/set-up.ts';
import { Bridge } from './bridge.ts';
import { download, drive, freePort } from './drive.ts';
import { type App, type Down, type Notice, type Up, urlOf } from './protocol.ts';

export interface LiveOptions {
  app: App;
  commit: string;
  /** The port that a person asked for. */
  port?: number | undefined;
  /** Gets what the product prints, masked. */
  onLog?(text: string): void;
}

export interface LiveProduct {
  url: string;
  restartUrl: string;
  /** The ports of those two addresses, and the product's other ones. */
  ports: number[];
  /** Resolves if the product crashes. */
  crashed: Promise<LokiError>;
  close(): Promise<void>;
}

/** The product cannot be started. Nothing of it is left running. */
export class NotStarted extends LokiError {}

const REMEDY = 'If it needs a service, a variable or another command, set `app` or `checks.env` in loki.yaml.';
const AFTER_CRASH = `It crashed after it had started, so look at its last request first. ${REMEDY}`;
const SHOWN_LINES = 20;

const ending = (output: string): string => output.trimEnd().split('\n').slice(-SHOWN_LINES).join('\n');

const failed = ({ command, output }: CommandResult): NotStarted =>
  new NotStarted(`\`${command}\` failed:\n${ending(output)}`, REMEDY);

export function whyDown({ is, command, exitCode }: Down): string {
  if (is === 'silent') return `\`${command}\` opened no port`;
  return `${is === 'no-service' ? 'the service ' : ''}\`${command}\` exited with ${exitCode ?? 'a signal'}`;
}

export async function startLive(
  workspace: Workspace,
  project: Project,
  options: LiveOptions,
  signal: AbortSignal,
): Promise<LiveProduct> {
  const cleanUps: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };
  const open = async (tree?: string): Promise<Checkout> => {
    const checkout = await Checkout.open(workspace, project, { commit: options.commit, ...(tree && { tree }) }, signal);
    cleanUps.push(() => checkout.close());
    return checkout;
  };
  try {
    const checkout = await open();
    await install(checkout, options.app, open);
    return { ...(await serve(checkout, options, cleanUps)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function install(checkout: Checkout, app: App, open: (tree: string) => Promise<Checkout>): Promise<void> {
  const { workspace, project, tree } = checkout;
  const [setup, build] = await Promise.all(
    (['setup', 'build'] as const).map((name) => commandFor(workspace.repo, project, tree, name)),
  );
  const installed = setup && (await setUp(checkout, setup.line));
  if (installed && !succeeded(installed)) throw failed(installed);
  await provideCompiledDependencies(checkout, build ? [build.line] : [], open);
  const built = build && (await checkout.run(build.line));
  if (built && !succeeded(built)) throw failed(built);
  const missing = await download(checkout, app);
  if (missing) throw failed(missing);
}

async function serve(
  checkout: Checkout,
  { app, port: asked, onLog }: LiveOptions,
  cleanUps: (() => unknown)[],
): Promise<Omit<LiveProduct, 'close'>> {
  const { workspace, project } = checkout;
  // A socket's path must be short, which the checkout's may not be.
  const folder = sharesPorts(workspace.sandbox, project) ? null : fs.mkdtempSync(path.join(os.tmpdir(), 'loki-'));
  if (folder) cleanUps.push(() => removeFolder(folder));
  const socket = folder && path.join(folder, 'bridge');
  const bridge = socket ? await Bridge.open(socket) : null;
  cleanUps.push(() => bridge?.close());

  const notStarted = (down: Down, remedy = REMEDY): NotStarted =>
    new NotStarted(workspace.mask(`The product is not running, as ${whyDown(down)}:\n${ending(down.output)}`), remedy);
  let onUp: (notice: { up: Up; restartPort: number }) => void;
  let onCrash: (error: LokiError) => void;
  const started = new Promise<Parameters<typeof onUp>[0]>((resolve) => {
    onUp = resolve;
  });
  const crashed = new Promise<LokiError>((resolve) => {
    onCrash = resolve;
  });
  const onLine = (line: string): void => {
    const notice = parseJson(line) as Notice | undefined;
    if (!notice) return;
    if ('log' in notice) onLog?.(workspace.mask(notice.log));
    else if (notice.startup.is === 'up') onUp({ up: notice.startup, restartPort: notice.restartPort });
    else onCrash(notStarted(notice.startup, AFTER_CRASH));
  };

  const giveUp = new AbortController();
  const job = { app, work: { is: 'serve', socket }, port: asked ?? (await freePort()) } as const;
  const how = { onLine, giveUp: giveUp.signal, isEndless: true, writable: folder ? [folder] : [] };
  // The error is kept as a value, as nobody may be waiting for it when it comes.
  const ended = drive(checkout, job, how, ({ ran, report }) =>
    report?.startup && report.startup.is !== 'up' ? notStarted(report.startup) : failed(ran),
  ).catch((error: LokiError) => error);
  cleanUps.push(() => {
    giveUp.abort();
    return ended;
  });

  const first = await Promise.race([started, ended]);
  if (!('up' in first)) throw first;
  const [main, ...others] = first.up.ports;
  if (!main)
    throw new NotStarted('The product runs, but none of its ports speaks HTTP.', 'Start it in your own checkout.');
  const reach = async (inside: number, outside: number): Promise<number> => {
    const port = bridge ? await bridge.forward(inside, outside) : inside;
    if (port !== null) return port;
    throw new NotStarted(`The product needs port ${outside}, which is taken.`, 'End the program that listens there.');
  };
  // A page may name another port of the product, so that one must keep its number.
  for (const port of others) await reach(port, port);
  const port = (!asked && (await bridge?.forward(main, main))) || (await reach(main, asked ?? 0));
  const restartPort = await reach(first.restartPort, 0);
  return {
    url: urlOf(port, first.up.host, first.up.securePorts?.includes(main)),
    restartUrl: urlOf(restartPort),
    ports: [port, restartPort, ...others],
    crashed: Promise.race([crashed, ended]),
  };
}

// Runs the driver in a checkout.
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { shellQuote } from '../core/text.ts';
import { parseJson, removeFolder } from '../system/files.ts';
import { readWithin } from '../system/within.ts';
import type { Checkout } from '../workspace/checkout.ts';
import type { CommandOptions } from '../workspace/checkout-command.ts';
import { type CommandResult, succeeded } from '../workspace/command-result.ts';
import { secretLabels } from '../workspace/secrets/project-mask.ts';
import { type App, type Job, REPORT_FILE, type Report, type Work } from './protocol.ts';
import { driverCommand, driverFiles, findBrowser, playwrightFolder } from './tools.ts';

export async function freePort(): Promise<number> {
  const server = net.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export const jobFor = (app: App, work: Work, port: number, output: string): Job => ({
  ...{ app, work, port, output },
  browser: findBrowser(),
  playwright: playwrightFolder(),
  hasPrivateHome: false,
  secrets: [],
});

/** Runs what the product must download before it can start. Returns the first command that fails. */
export async function download(checkout: Checkout, { programs }: App): Promise<CommandResult | null> {
  for (const line of programs.flatMap((start) => start.download ?? [])) {
    const ran = await checkout.run(line, { downloads: true });
    if (!succeeded(ran)) return ran;
  }
  return null;
}

export interface Driven {
  ran: CommandResult;
  /** Null if the driver was cut off. Its texts are not masked. */
  report: Report | null;
  /** Holds the report's pictures and traces. */
  output: string;
}

/** `read` gets the result while its files still exist. */
export async function drive<T>(
  checkout: Checkout,
  { app, work, port }: Pick<Job, 'app' | 'work'> & { port?: number },
  options: CommandOptions,
  read: (driven: Driven) => T,
): Promise<T> {
  const output = fs.mkdtempSync(`${checkout.folder}.product-`);
  try {
    const file = path.join(output, 'job.json');
    const secrets = secretLabels(checkout.workspace.repo.root, checkout.project.checks);
    // `checks.env` may name a home of the user's own.
    const hasPrivateHome =
      checkout.workspace.sandbox.name !== null &&
      !checkout.project.checks.env.some((entry) => /^HOME(=|$)/.test(entry));
    const job: Job = { ...jobFor(app, work, port ?? (await freePort()), output), hasPrivateHome, secrets };
    fs.writeFileSync(file, JSON.stringify(job));
    const ran = await checkout.run(`exec ${[...driverCommand(), file].map(shellQuote).join(' ')}`, {
      ...options,
      readable: driverFiles(),
      writable: [output, ...(options.writable ?? [])],
    });
    const report = (parseJson(readWithin(output, REPORT_FILE) ?? '') as Report | undefined) ?? null;
    return read({ ran, report, output });
  } finally {
    await removeFolder(output);
  }
}

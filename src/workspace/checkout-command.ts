// Runs one command in a checkout, with the ports, logins and network that it may have.
import fs from 'node:fs';
import path from 'node:path';
import { oneLine } from '../core/text.ts';
import { freeBytes } from '../system/files.ts';
import { whileRunning } from '../system/process/running.ts';
import { type Exit, supervise } from '../system/process/supervise.ts';
import type { Checkout } from './checkout.ts';
import type { Permissions } from './checkout-sandbox.ts';
import type { CommandResult } from './command-result.ts';
import { runBehindGateway } from './gateway/command.ts';
import { sharesPorts, withPorts } from './ports.ts';
import { scriptBehind } from './runner-command/line.ts';
import { explainClosedNetwork } from './setup/closed-network.ts';
import { namedLogins } from './setup/named-logins.ts';

export interface CommandOptions extends Permissions {
  /** The whole environment. */
  env?: Record<string, string | undefined>;
  /** Variables to add to the usual environment. */
  variables?: Record<string, string>;
  /** What it reads on stdin. */
  input?: string;
  onLine?: (line: string) => void;
  /** What a person who waits for it is shown, where the command's text will not do. */
  label?: string;
  /** It may start a server on a fixed port, as tests do. */
  mayListen?: boolean;
  /** A time limit that applies if it is shorter than `checks.minutes`. */
  timeoutMs?: number;
  /** It runs until `giveUp`, with no time limit, and is not shown as something to wait for. */
  isEndless?: boolean;
  /** Ends the command early, as a time limit does. */
  giveUp?: AbortSignal;
  /** The result gets `streams`, for a command that prints a report. */
  keepsStreams?: boolean;
  /** More hosts that it may reach if it downloads with a closed network. */
  hosts?: readonly string[];
  /** It goes through a proxy that refuses nothing, so that Loki learns which hosts it reaches. */
  reachesAnyHost?: boolean;
}

const NEARLY_FULL_BYTES = 256 * 1024 * 1024;
const MAX_REPORT_BYTES = 64 * 1024 * 1024;

/** Takes turns with shared ports, and keeps registry logins from a download that may not have them. */
export async function runCommand(checkout: Checkout, command: string, options: CommandOptions): Promise<CommandResult> {
  if (options.mayListen && sharesPorts(checkout.workspace.sandbox, checkout.project))
    return withPorts(checkout.workspace.repo, checkout.signal, () => startWithNetwork(checkout, command, options));
  if (!options.downloads || options.logins || !checkout.workspace.sandbox.name)
    return startWithNetwork(checkout, command, options);
  const { variables, files } = namedLogins(checkout.workspace.repo.root, checkout.project.checks);
  for (const { file, bare } of files) fs.writeFileSync(checkout.writablePath(file), bare);
  const ran = await startWithNetwork(checkout, command, {
    ...options,
    variables: { ...options.variables, ...variables },
  });
  for (const { file, original } of files) fs.writeFileSync(checkout.writablePath(file), original);
  return ran;
}

/** A download goes through the proxy where the network is closed. */
async function startWithNetwork(checkout: Checkout, command: string, options: CommandOptions): Promise<CommandResult> {
  const allowed = options.downloads && (options.reachesAnyHost ? 'all' : await checkout.allowedHosts());
  if (!allowed) return launch(checkout, command, options);
  const env = { ...(options.env ?? checkout.environment(options)), ...options.variables };
  const hosts = allowed === 'all' ? allowed : [...allowed, ...(options.hosts ?? [])];
  const { ran, ...seen } = await runBehindGateway(
    checkout.workspace.sandbox,
    hosts,
    { ...options, env },
    (needs, prefix) => launch(checkout, command, { ...options, ...needs }, prefix),
  );
  for (const kind of ['reached', 'refused'] as const) for (const host of seen[kind]) checkout.hosts[kind].add(host);
  const explanation = explainClosedNetwork([...seen.refused], ran.exitCode === 0 ? '' : ran.output);
  return { ...ran, output: ran.output + checkout.workspace.mask(explanation) };
}

/** `prefix` is a program that starts the shell in the sandbox. */
async function launch(
  checkout: Checkout,
  command: string,
  options: CommandOptions,
  prefix: string[] = [],
): Promise<CommandResult> {
  const { variables, onLine, readable = [], writable = [] } = options;
  const env = { ...(options.env ?? checkout.environment(options)), ...variables };
  // Package managers build a linked package in its own folder. Only the copies can be written, never the user's.
  const copies = options.downloads
    ? checkout.outside.filter((folder) => folder.startsWith(path.dirname(checkout.folder)))
    : [];
  const permissions = { ...options, readable: [...readable, ...checkout.outside], writable: [...writable, ...copies] };
  checkout.signal.throwIfAborted();
  const started = Date.now();
  const shown = scriptBehind(command) ?? command;
  const settings = {
    cwd: checkout.folder,
    env,
    input: options.input ?? '',
    pidDir: checkout.workspace.pidDir,
    timeoutMs: options.isEndless
      ? Infinity
      : Math.min(checkout.project.checks.minutes * 60_000, options.timeoutMs ?? Infinity),
    ...(options.keepsStreams && { stdoutBytes: MAX_REPORT_BYTES }),
    limits: checkout.workspace.limits,
    signal: options.giveUp ? AbortSignal.any([checkout.signal, options.giveUp]) : checkout.signal,
    ...(onLine && { onLine: (line: string) => onLine(checkout.plain(line)) }),
  };
  const run = (): Promise<Exit> =>
    checkout.sandbox.around([...prefix, '/bin/sh', '-c', command], env, permissions, (argv) =>
      supervise({ ...settings, argv }),
    );
  const exit = await (options.isEndless ? run() : whileRunning(options.label ?? labelOf(checkout, shown), run));
  checkout.signal.throwIfAborted();
  // A full disk says nothing about the code, so it must not cost an attempt.
  if (
    exit.code !== 0 &&
    /ENOSPC|No space left on device/.test(exit.output) &&
    freeBytes(checkout.folder) < NEARLY_FULL_BYTES
  ) {
    throw Object.assign(new Error(`\`${shown}\` found no space left on the device.`), { code: 'ENOSPC' });
  }
  const output = checkout.workspace.mask(checkout.plain(exit.output));
  const ending = { exitCode: exit.code, timedOut: exit.cut !== null, ...(exit.excess && { excess: exit.excess }) };
  const hasStreams = options.keepsStreams && Buffer.byteLength(exit.stdout) < MAX_REPORT_BYTES;
  const streams = hasStreams && { streams: { stdout: exit.stdout, stderr: exit.stderr } };
  return { command: shown, ...ending, output, ...streams, tests: null, ms: Date.now() - started };
}

export function labelOf(checkout: Checkout, command: string): string {
  return `\`${oneLine(checkout.workspace.mask(command), 80)}\`${checkout.isOfBase ? ' on the base' : ''}`;
}

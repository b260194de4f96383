// Starts the services and the product, and finds out where the product answers.
import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { type Down, type Job, type Startup, type Up, urlOf } from '../protocol.ts';
import { type Sample, watch } from './activity.ts';
import { type Answer, get, isPage, speaksTls } from './http.ts';
import { Program } from './program.ts';

/** How long a program may do nothing before it counts as one that will not listen, and how long it may take in all. */
const PATIENCE = {
  server: { silentMs: 60_000, totalMs: 15 * 60_000 },
  other: { silentMs: 2000, totalMs: 2 * 60_000 },
};
/** Once one port is open, how long the programs must be idle before Loki stops waiting for more. */
const SETTLING = { idleMs: 300, afterDropMs: 1500, besideBystanderMs: 4000, mostMs: 2 * 60_000 };
/** A development server compiles a page when it is first asked for it. */
export const FIRST_ANSWER_MS = 2 * 60_000;
const SIDE_PORT_MS = 5000;
const LOOPBACK = '127.0.0.1';

/** How a server answers when the host's name is not among those that it allows. */
const isRefusal = (answer: Answer | undefined): boolean =>
  typeof answer === 'object' && [400, 403, 421].includes(answer.status);

export class RunningProduct {
  /** Several programs would fight over one PORT, so each then takes its own usual port. */
  givesPort: boolean;
  /** Every port that the programs were seen to open. */
  readonly ports = new Set<number>();
  private readonly services: Program[] = [];
  private programs: Program[] = [];

  constructor(
    private readonly job: Job,
    private readonly onOutput?: (text: string) => void,
  ) {
    const { programs } = job.app;
    this.givesPort = programs.length <= 1 && !programs[0]?.startsSeveral;
  }

  get log(): string {
    return this.programs.map(({ output }) => output).join('');
  }

  /** A service is up once it has ended with 0, or has gone idle. Null if all are. */
  async startServices(): Promise<Down | null> {
    for (const command of this.job.app.services) {
      const service = this.launch(command, {});
      this.services.push(service);
      for await (const { ports, silentMs, idleMs, totalMs } of watch([service])) {
        const isUp = ports.length > 0 ? idleMs >= SETTLING.idleMs : silentMs >= SETTLING.besideBystanderMs;
        if (service.hasFailed) return service.down('no-service');
        if (service.exitCode === 0 || isUp || totalMs > SETTLING.mostMs) break;
      }
    }
    return null;
  }

  async start(): Promise<Startup> {
    const { app, port } = this.job;
    const staticServer = [process.execPath, process.argv[1] ?? '', '--site', app.site ?? ''].map(shellQuote).join(' ');
    const programs = app.site === null ? app.programs : [{ command: staticServer, isServer: true }];
    const variables = this.givesPort ? { PORT: String(port) } : {};
    this.programs = programs.map(({ command }) => this.launch(command, variables));
    const [first] = this.programs as [Program];
    const patience = programs.some(({ isServer }) => isServer) ? PATIENCE.server : PATIENCE.other;

    for await (const { ports, isAlive, silentMs, totalMs } of watch(this.programs)) {
      const crash = await this.crash();
      if (crash) return crash;
      if (ports.length > 0) break;
      if (!isAlive && this.programs.every(({ exitCode }) => exitCode === 0)) return first.down('ended');
      if (silentMs > patience.silentMs || totalMs > patience.totalMs) return first.down('silent');
    }
    const up = await this.chooseAmong((await this.settle()).ports);
    // A server that drops its first request may be about to exit.
    if (up.ports.length === 0) await this.settle(SETTLING.afterDropMs);
    return (await this.crash()) ?? up;
  }

  /** Waits until no more ports are likely to open. */
  async settle(leastMs = 0): Promise<Sample> {
    for await (const sample of watch(this.programs)) {
      const { ports, hasBystander, idleMs, totalMs } = sample;
      for (const port of ports) this.ports.add(port);
      const needed = Math.max(leastMs, hasBystander ? SETTLING.besideBystanderMs : SETTLING.idleMs);
      if (idleMs >= needed || totalMs > SETTLING.mostMs || this.programs.some(({ hasFailed }) => hasFailed))
        return sample;
    }
    throw new Error('The watch of the product has ended.');
  }

  /** The program that has failed, if one has. */
  async crash(): Promise<Down | null> {
    return (await this.programs.find(({ hasFailed }) => hasFailed)?.down('ended')) ?? null;
  }

  /** Its files and its services stay as they are. */
  async restart(): Promise<Startup> {
    await Promise.all(this.programs.map((program) => program.stop()));
    return this.start();
  }

  /** A service gets time to remove what it holds outside its process, such as shared memory. */
  async end(): Promise<void> {
    await Promise.all(this.programs.map((program) => program.kill()));
    await Promise.all(this.services.map((service) => service.stop()));
  }

  private launch(command: string, variables: NodeJS.ProcessEnv): Program {
    // Some development servers would open the user's own browser.
    const env = { ...process.env, BROWSER: 'none', ...variables };
    return new Program(command, env, path.join(this.job.output, 'processes'), this.onOutput);
  }

  /** The product's own port is the one with its pages. An API beside them may have a plain page too. */
  private async chooseAmong(ports: readonly number[]): Promise<Up> {
    const { app, port: given } = this.job;
    const securePorts: number[] = [];
    const ask = (port: number, host?: string): Promise<Answer> =>
      get(
        new URL(app.pages?.[0] ?? '/', urlOf(port, host, securePorts.includes(port))),
        port === given || ports.length === 1 ? FIRST_ANSWER_MS : SIDE_PORT_MS,
      );
    const askFirst = async (port: number): Promise<Answer> => {
      const answer = await ask(port);
      // A server that speaks HTTPS drops a plain request, or answers it with 400.
      if ((answer !== 'no-http' && !isRefusal(answer)) || !(await speaksTls(port, SIDE_PORT_MS))) return answer;
      securePorts.push(port);
      return ask(port);
    };
    const answers = new Map(await Promise.all(ports.map(async (port) => [port, await askFirst(port)] as const)));
    const scoreOf = (port: number): number => {
      const answer = answers.get(port);
      if (typeof answer !== 'object') return Number(port === given);
      return 2 + Number(port === given) + (answer.isPage ? 2 + 2 * Number(answer.body.includes('<script')) : 0);
    };
    const speaking = ports.filter((port) => answers.get(port) !== 'no-http').sort((a, b) => scoreOf(b) - scoreOf(a));
    const [main = ports[0]] = speaking;
    const up = { is: 'up', ports: speaking, securePorts, followsPort: main === given } as const;
    const byName = answers.get(main ?? 0);
    const byAddress = main && isRefusal(byName) ? await ask(main, LOOPBACK) : undefined;
    if (typeof byAddress !== 'object' || isRefusal(byAddress)) return { ...up, servesPages: isPage(byName) };
    return { ...up, host: LOOPBACK, servesPages: isPage(byAddress) };
  }
}

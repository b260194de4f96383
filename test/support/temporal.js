// A real Temporal server, and a project of text files that is cheap to check. The benchmark uses these too.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';

const TEMPORAL = fileURLToPath(new URL('../programs/conda/bin/temporal', import.meta.url));

export async function freeAddress() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `127.0.0.1:${port}`;
}

export async function startTemporal() {
  if (!fs.existsSync(TEMPORAL)) throw new Error('temporal is not installed for the tests. Run: .ci/install-toolchains');
  const address = await freeAddress();
  const [ip, port] = address.split(':');
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-temporal-'));
  const flags = ['--headless', '--ip', ip, '--port', port, '--log-level', 'never'];
  const child = spawn(TEMPORAL, ['server', 'start-dev', ...flags], {
    env: { HOME: home },
    stdio: ['ignore', 'pipe', 2],
  });
  const closed = once(child, 'close').then(() => fs.rmSync(home, { recursive: true }));
  let banner = '';
  child.stdout.on('data', (chunk) => {
    banner += chunk;
  });
  while (!banner.includes(port)) {
    if (child.exitCode !== null) throw new Error(`temporal ended at its start: ${banner}`);
    await sleep(50);
  }
  const connection = await Connection.connect({ address });
  return {
    address,
    client: new Client({ connection }),
    async stop() {
      await connection.close();
      child.kill('SIGKILL');
      await closed;
    },
  };
}

/** A spec, and a script for agent.mjs, in which task TN writes notes/N.txt. `move` and `task` add to the usual. */
export function notes(count, { move = () => ({}), task = () => ({}) } = {}) {
  const numbers = Array.from({ length: count }, (_, index) => index + 1);
  const file = (n) => `notes/${n}.txt`;
  const plan = {
    requirements: numbers.map((n) => ({
      ...{ id: `R${n}`, text: `Note ${n} exists`, lines: [n + 2] },
      ...{ proof: 'command', command: `test -f ${file(n)}` },
    })),
    tasks: numbers.map((n) => ({
      ...{ id: `T${n}`, title: `Write note ${n}`, requirements: [`R${n}`], acceptance: [`${file(n)} exists`] },
      ...{ dependsOn: [], paths: [file(n)], ...task(n) },
    })),
  };
  const build = (n) => ({ write: { [file(n)]: `Note ${n}\n` }, reply: { summary: 'Written.' }, ...move(n) });
  return {
    spec: `# Notes\n\n${numbers.map((n) => `- Note ${n} exists.\n`).join('')}`,
    script: { plan: [{ reply: plan }], build: Object.fromEntries(numbers.map((n) => [`T${n}`, [build(n)]])) },
  };
}

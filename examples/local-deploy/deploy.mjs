// Usage: deploy.mjs FOLDER up|probe|down
// Deploys the example in the working folder to a local process, one for each LOKI_ENVIRONMENT, and notes it in FOLDER.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';

const [folder, verb] = process.argv.slice(2);
const environment = process.env.LOKI_ENVIRONMENT;
const note = path.join(folder, `${environment}.json`);
const address = () => JSON.parse(fs.readFileSync(note, 'utf8')).address;

async function down() {
  if (!fs.existsSync(note)) return;
  try {
    await fetch(address(), { method: 'DELETE' });
  } catch (error) {
    if (error.cause?.code !== 'ECONNREFUSED') throw error;
  }
  fs.rmSync(note);
}

async function up() {
  await down();
  const server = fork(new URL('server.mjs', import.meta.url), { detached: true, stdio: 'ignore' });
  const [where] = await once(server, 'message');
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(note, JSON.stringify({ address: where, pid: server.pid }));
  server.disconnect();
  server.unref();
  console.log(`${environment} answers at ${where}`);
}

async function probe() {
  const began = performance.now();
  const answer = await (await fetch(`${address()}?cents=1000&guest=Ada&guest=Bo&guest=Cy`)).text();
  if (!answer.startsWith('Ada: $3.34')) throw new Error(`${environment} gave the wrong bill: ${answer}`);
  console.log(`${environment} gave the right bill in ${Math.round(performance.now() - began)} ms`);
}

await { up, probe, down }[verb]();

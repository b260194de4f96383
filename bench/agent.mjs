// The scripted agent of the benchmark. Its argument is a JSON file: {plan, files: {TASK: {path: text}}, seconds, megabytes}.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const { plan, files, seconds = 0, megabytes = 0 } = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const { LOKI_STEP: step, LOKI_TASK: task } = process.env;
fs.appendFileSync(`${process.argv[2]}.calls`, `${(await buffer(process.stdin)).length}\n`);

async function build() {
  await sleep(seconds * 1000);
  const megabyte = `${'chatter '.repeat(127)}chatter\n`.repeat(1024);
  for (let n = 0; n < megabytes; n++) if (!process.stdout.write(megabyte)) await once(process.stdout, 'drain');
  for (const [file, text] of Object.entries(files[task] ?? {})) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }
  const { requirements = [] } = plan.tasks.find(({ id }) => id === task) ?? {};
  return { summary: 'Done.', evidence: Object.fromEntries(requirements.map((id) => [id, [`${id} works`]])) };
}

console.log(JSON.stringify(step === 'plan' ? plan : step === 'build' ? await build() : { findings: [] }));

// A scripted `command` agent. Its argument is a JSON file of moves:
//   {plan: [move], build: {TASK: [move]}, review: {PERSONA: [move]}, research: [move], ...}
// A move is picked by attempt, or by the count of calls where `byCall` is set; the last one repeats.
// It may hold: write {file: text or null}, shell, touch, waitFor, stdout, reply and exit, done in that order.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const scriptFile = process.argv[2];
const script = JSON.parse(fs.readFileSync(scriptFile, 'utf8'));
const beside = (name) => path.join(path.dirname(scriptFile), name);
const { LOKI_STEP: step, LOKI_TASK: task, LOKI_ATTEMPT, LOKI_PERSONA: persona, LOKI_TIER: tier } = process.env;
const call = { step, task, attempt: Number(LOKI_ATTEMPT), persona, tier, pid: process.pid, cwd: process.cwd() };
const log = (entry) => fs.appendFileSync(beside('calls.jsonl'), `${JSON.stringify({ ...call, ...entry })}\n`);

log({ event: 'start', prompt: await text(process.stdin) });
const callsSoFar = () =>
  fs
    .readFileSync(beside('calls.jsonl'), 'utf8')
    .split('\n')
    .filter((line) => line.startsWith(`${JSON.stringify({ step, task }).slice(0, -1)},`))
    .filter((line) => line.includes('"event":"start"') && line.includes(`"persona":"${persona}"`)).length;

const forStep = script[step];
const usual = step === 'review' ? { findings: [] } : { summary: 'Nothing to add.' };
const moves = (Array.isArray(forStep) ? forStep : (forStep?.[task] ?? forStep?.[persona] ?? forStep?.['*'])) ?? [
  { reply: usual },
];
const move = moves[Math.min(script.byCall ? callsSoFar() : call.attempt, moves.length) - 1];

for (const [file, content] of Object.entries(move.write ?? {})) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (content === null) fs.rmSync(file, { force: true });
  else fs.writeFileSync(file, content);
}
if (move.shell) execSync(move.shell, { stdio: 'inherit', env: { ...process.env, BESIDE: beside('') } });
if (move.touch) fs.writeFileSync(beside(move.touch), String(process.pid));
for (const name of [move.waitFor ?? []].flat()) while (!fs.existsSync(beside(name))) await sleep(25);
if (move.stdout) console.log(move.stdout);
if (move.reply) console.log(JSON.stringify({ usage: script.usage, ...move.reply }));
log({ event: 'end' });
process.exitCode = move.exit ?? 0;

import path from 'node:path';
import { expect, test } from 'vitest';
import { planFor, unprobedLibrary } from '../support/library.js';
import { onMachine } from '../support/programs.js';
import { exits, LOKI, ROOT, until } from '../support/project.js';

const PLAN = planFor({ 2: {} });
const STRINGS = { question: 'Accept strings?', recommended: 'Numbers only' };
const LICENCE = { question: 'Copy the vendor code?', recommended: 'Write our own', about: 'legal' };
const planning = (...replies) =>
  unprobedLibrary({ 2: {} }, { script: { byCall: true, plan: replies.map((reply) => ({ reply })) } });
const kinds = ({ waiting }) => waiting.map(({ kind }) => kind);

test('ulw assumes what it may and waits for the rest; answers and guardrails reach builders and reviewers', async () => {
  const frame = { objective: 'Add two.', mustNot: ['touch add1'], verification: 'node --test' };
  const p = planning({ ...PLAN, ...frame, questions: [STRINGS, 'Which name?', LICENCE] });
  const { waiting } = exits(await p.loki('ulw', 'spec.md', '--json'), 4);
  expect(waiting.map(({ id, text }) => [id, text])).toEqual([['Q1', expect.stringContaining('a legal matter')]]);
  exits(await p.loki('answer', 'Q1', 'yes'), 0);
  exits(await p.loki('resume', '--yes', '--json'), 0);

  expect(p.calls('plan')).toHaveLength(1);
  const quote = p.events('question.asked').at(-1).text;
  expect(quote).toMatch(/Your answers:\n.*Write our own\nAssumed:\n.*Numbers only\n.*Left to the planner/);
  expect(quote).toContain('final commit: node --test');
  for (const text of [quote, p.calls('build')[0].prompt, p.calls('review')[0].prompt])
    expect(text).toMatch(/Add two\.[\s\S]*MUST NOT: touch add1[\s\S]*Write our own[\s\S]*Numbers only/);
});

test('questions park the run at once, and answers cost one call and no attempt, however often it is killed', async () => {
  const p = planning({ questions: [STRINGS, 'Which name?'] }, { ...PLAN, questions: [STRINGS] });
  expect(kinds(exits(await p.loki('start', '--json'), 4))).toEqual(['interview', 'interview']);
  exits(await p.loki('answer', 'Q1', 'Parse them too'), 0);
  expect(kinds(exits(await p.loki('resume', '--json'), 4))).toEqual(['interview']);
  expect(p.calls()).toHaveLength(1);

  // This process writes run.resumed, the assumption and the call's two lines.
  const args = ['--require', path.join(ROOT, 'test/support/kill-at.cjs'), LOKI, 'resume', '--yes'];
  expect((await p.start('node', args, { env: { KILL_AT: `after ${p.events().length + 4}` } })).code).toBe('SIGKILL');
  expect(p.events().at(-1).type).toBe('call.finished');
  expect(kinds(exits(await p.loki('resume', '--json'), 4))).toEqual(['quote']);
  expect(p.calls().map(({ attempt }) => attempt)).toEqual([1, 1]);
  expect(p.calls()[1].prompt).toContain('Accept strings? → Parse them too');
});

test('quick assumes ordinary answers, and a planner that only ever asks is stopped', async () => {
  const p = planning(...[1, 2, 3, 4].map((n) => ({ questions: `Question ${n}?` })));
  const { waiting } = (await p.loki('start', '--playbook', 'quick', '--json')).json;
  expect(waiting).toMatchObject([{ kind: 'escalation', text: expect.stringContaining('The interview is over') }]);
  expect(p.events('question.answered')).toHaveLength(3);
});

test('a terminal asks in turn, and Enter takes the recommendation', async () => {
  const p = planning({ ...PLAN, questions: [STRINGS, 'Which name?'] }, PLAN);
  const args = ['--quiet', '--return', '--command', `stty cols 120 rows 40; exec node '${LOKI}' start`, '/dev/null'];
  const running = p.start(onMachine('script', 'bsdutils'), args, { stdio: 'pipe', env: { TERM: 'xterm' } });
  let screen = '';
  running.child.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  for (const [pattern, keys] of [
    [/Enter takes the recommendation/, '\r'],
    [/Enter takes[\s\S]*Which name\?[\s\S]*Your answer/, 'plusTwo\r'],
    [/→ Numbers only[\s\S]*→ plusTwo[\s\S]*Build it\?/, '\u0003'],
  ]) {
    await until(`the screen shows ${pattern}`, () => pattern.test(screen));
    running.child.stdin.write(keys);
  }
  expect((await running).code).toBe(4);
  expect(p.calls('plan')).toHaveLength(2);
});

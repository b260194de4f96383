// For scripts that Loki puts on the PATH in place of a program: `node SCRIPT PROGRAM ARGUMENT...`.
const { spawn, spawnSync } = require('node:child_process');
const { once } = require('node:events');
const readline = require('node:readline');
const { GRACE_MS } = require('./linger.cjs');

const [program, ...args] = process.argv.slice(2);

/** Runs the real program, and passes on its exit code. `onLine` gets stdout, and with `isMerged` stderr too, in order. */
async function run(words, onLine, isMerged = false) {
  const line = `exec "$@"${isMerged ? ' 2>&1' : ''}`;
  const stdio = ['inherit', onLine ? 'pipe' : 'inherit', 'inherit'];
  const child = spawn('/bin/sh', ['-c', line, 'sh', program, ...words], { stdio });
  if (onLine) readline.createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', onLine);
  // A process that a test left behind keeps the pipe open, though the runner has ended.
  child.on('exit', () => setTimeout(() => child.stdout?.destroy(), GRACE_MS).unref());
  const [code] = await once(child, 'close');
  process.exitCode = code ?? 1;
  return process.exitCode;
}

/** What the real program prints. If it fails, the run itself says why. */
const ask = (...words) => spawnSync(program, words, { encoding: 'utf8', maxBuffer: 1 << 28 }).stdout ?? '';

/** Null for a line that is no JSON object. */
function objectIn(line) {
  try {
    return line.startsWith('{') ? JSON.parse(line) : null;
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

module.exports = { args, run, ask, objectIn };

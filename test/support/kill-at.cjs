// Preloaded into Loki: SIGKILL at a write of the journal. KILL_AT is "after N" or "before N", for line N.
const fs = require('node:fs');

const [when, line] = process.env.KILL_AT.split(' ');
const { writeFileSync, renameSync } = fs;
const die = () => process.kill(process.pid, 'SIGKILL');

fs.writeFileSync = (target, data, ...rest) => {
  const isTheLine = typeof target === 'number' && typeof data === 'string' && data.startsWith(`{"seq":${line},`);
  if (isTheLine && when === 'before') die();
  writeFileSync(target, data, ...rest);
  if (isTheLine) die();
};

// The first line arrives by a rename.
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (line === '1' && to.endsWith('journal.jsonl')) die();
};

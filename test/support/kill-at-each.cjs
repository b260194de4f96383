// Preloaded into Loki: SIGKILL after each line of the journal that tells of something new. KILL_LOG lists those so far.
const fs = require('node:fs');

/** A resumed run writes these again, as it does the start of a call that was cut off. They must then be left to stand. */
const REPEATED = ['base.checked', 'verdict.reached', 'run.ended'];

const { writeFileSync } = fs;

fs.writeFileSync = (target, data, ...rest) => {
  writeFileSync(target, data, ...rest);
  if (typeof target !== 'number' || typeof data !== 'string' || !data.startsWith('{"seq":')) return;
  const { seq, type, key, outcome, detail } = JSON.parse(data);
  if (type === 'run.resumed' || outcome === 'interrupted') return;
  const news = `${type} ${REPEATED.includes(type) ? detail : (key ?? seq)}\n`;
  if (fs.readFileSync(process.env.KILL_LOG, 'utf8').includes(news)) return;
  fs.appendFileSync(process.env.KILL_LOG, news);
  process.kill(process.pid, 'SIGKILL');
};

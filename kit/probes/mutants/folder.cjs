// The files through which switches, trials and Loki talk. README.md describes them.

// Tests replace these.
const { closeSync, existsSync, openSync, readFileSync, writeSync } = require('node:fs');

const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);

function append(file, text) {
  const descriptor = openSync(file, 'a');
  writeSync(descriptor, text);
  closeSync(descriptor);
}

module.exports = function folderAt(place) {
  return {
    log: (event, ids, detail = '') =>
      ids.length > 0 && append(`${place}/log`, `${event}\t${ids.join(' ')}\t${detail}\n`),
    events: () =>
      linesOf(`${place}/log`)
        .map((line) => line.split('\t'))
        .map(([event, ids, detail]) => ({ event, ids: ids.split(' ').map(Number), detail })),
    /** The constant of each switch that is on. */
    on: () => new Map(linesOf(`${place}/on`).map((line) => [Number.parseInt(line, 10), line.split('\t')[1]])),
    todo() {
      const [deadline = 0, ...ids] = linesOf(`${place}/todo`).map(Number);
      return { deadline, ids: new Set(ids) };
    },
    passingTests: () =>
      linesOf(`${place}/tests`)
        .map((line) => line.split('\t'))
        .map(([file, title]) => ({ file, title })),
    isKilled: (id) => existsSync(`${place}/killed-${id}`),
    markKilled: (id) => append(`${place}/killed-${id}`, ''),
  };
};

// Runs the CommonJS files in test/ with node:test, all in this process. `node --test` starts a process for each file, which costs
// several times as much, and Node 20 has no option against that.
const fs = require('node:fs');
const path = require('node:path');
const test = require('node:test');
const { compileFunction } = require('node:vm');

const names = fs.existsSync('test') ? fs.readdirSync('test', { recursive: true }) : [];
for (const name of names.filter((entry) => /\.[cm]?js$/.test(entry)).sort()) {
  const file = path.resolve('test', name);
  try {
    require(file);
  } catch (error) {
    // As under `node --test`, a file that does not load is a failing test that has its name and lies in it.
    const declare = compileFunction('test(file, fail)', ['test', 'file', 'fail'], { filename: file });
    declare(test, file, () => Promise.reject(error));
  }
}

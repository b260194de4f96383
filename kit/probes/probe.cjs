// What Loki asked of this run of the test command. `probe` is null in a process that a test started.
const path = require('node:path');

const probe = JSON.parse(process.env.LOKI_PROBE ?? 'null');

/** What the tests start must not report as well, and the tests must not learn where the reports go. */
function withdraw() {
  // The project's script or its package manager may have added options of its own, as Yarn does for Plug'n'Play.
  const NODE_OPTIONS = (process.env.NODE_OPTIONS ?? '').replace(process.env.LOKI_NODE_OPTIONS ?? '', '').trim() || null;
  for (const [name, value] of Object.entries({ ...probe.restore, NODE_OPTIONS })) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
}

/** The names sort by time. */
const reportFile = (kind) => path.join(probe.reports, `${kind}-${Date.now()}-${process.pid}`);

/** Splits arguments into the values of an option, given as `--name=value` or `--name value`, and the rest. */
function takeOption(args, name) {
  const [values, rest] = [[], []];
  for (let index = 0; index < args.length; index++) {
    if (args[index] === name) values.push(args[++index]);
    else if (args[index].startsWith(`${name}=`)) values.push(args[index].slice(name.length + 1));
    else rest.push(args[index]);
  }
  return [values, rest];
}

/** Replaces this Node program's arguments. `edit` gets those before `--`, which are the program's own. */
function editOwnArguments(edit) {
  const args = process.argv.splice(2);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  process.argv.push(...edit(args.slice(0, end)), ...args.slice(end));
}

module.exports = { probe, withdraw, reportFile, takeOption, editOwnArguments };

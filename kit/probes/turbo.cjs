// Edits the arguments of Turborepo's launcher in a test command. Flags outrank its variables and turbo.json.
const { probe, takeOption, editOwnArguments } = require('./probe.cjs');

/** Its commands that run no task. Any other first word is `run`, or the name of a task. */
const OTHER_COMMAND =
  /^(bin|boundaries|completion|daemon|devtools|docs|gen(erate)?|get-mfe-port|info|(un)?link|log(in|out)|ls|prune|query|scan|setup|telemetry|watch)$/;

/** In its strict mode Turborepo hides Loki's variables from the runners. It also stops at the first package that fails. */
function forTests(own) {
  if (OTHER_COMMAND.test(own[0] ?? '')) return own;
  const rest = ['--env-mode', '--cache']
    .reduce((words, name) => takeOption(words, name)[1], own)
    .filter((word) => !/^--(force|continue|remote-only|no-cache)(=|$)/.test(word));
  return [...rest, '--env-mode=loose', '--force=true', ...(probe.bail ? [] : ['--continue'])];
}

module.exports = () => editOwnArguments(forTests);

// The settings that make Cargo try mutants while it runs the tests.
const fs = require('node:fs');

const place = process.env.LOKI_TRIALS;

/** This file is there once every mutant is killed. The remaining tests then need not run, nor doc tests compile. */
const FINISHED = `${place}/finished`;

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

function script(name, body) {
  fs.writeFileSync(`${place}/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return `${place}/${name}`;
}

/** `version` is what `cargo -vV` prints. Where Cargo cannot be given a runner, the switches only log that they ran. */
function environmentForTrials(version) {
  const host = /^host: (\S+)$/m.exec(version)?.[1] ?? '';
  const runner = `CARGO_TARGET_${host.toUpperCase().replace(/\W/g, '_')}_RUNNER`;
  // Cargo splits the runner's command at spaces.
  if (!host || process.env[runner] || /\s/.test(place)) return {};
  const driver = [process.execPath, `${__dirname}/target-runner.cjs`].map(quoted).join(' ');
  const rustdoc = quoted(process.env.RUSTDOC ?? 'rustdoc');
  return {
    [runner]: script('target-runner', `exec ${driver} "$@"`),
    RUSTDOC: script('rustdoc', `[ -e ${quoted(FINISHED)} ] || exec ${rustdoc} "$@"`),
  };
}

/** A test may start Cargo itself. */
const environmentOfTests = () =>
  Object.fromEntries(Object.entries(process.env).filter(([, value]) => !value.startsWith(place)));

module.exports = { FINISHED, environmentForTrials, environmentOfTests };

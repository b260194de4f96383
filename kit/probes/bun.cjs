// Stands in for `bun test`, and asks it for JUnit XML.
const fs = require('node:fs');
const path = require('node:path');
const { probe, withdraw, reportFile, takeOption } = require('./probe.cjs');
const { recordStart } = require('./runner-start.cjs');
const { args, run } = require('./stand-in.cjs');

async function main() {
  recordStart('bun', ['bun', ...args]);
  withdraw();
  const report = reportFile('bun');
  const xml = path.join(probe.reports, `${process.pid}.xml`);
  const [targets, rest] = takeOption(args.slice(1), '--reporter-outfile');
  const [, own] = takeOption(rest, '--reporter');
  const here = `${process.cwd()}/`;
  const only = (probe.only ?? []).filter((file) => file.startsWith(here) && /[._](test|spec)\.\w+$/.test(file));
  const files = own.length === 0 ? only.filter(fs.existsSync) : [];
  const bail = probe.bail ? ['--bail'] : [];
  const code = await run(['test', '--reporter=junit', `--reporter-outfile=${xml}`, ...bail, ...own, ...files]);
  const text = fs.existsSync(xml) ? fs.readFileSync(xml, 'utf8') : '';
  if (text || code === 0) fs.writeFileSync(report, JSON.stringify({ folder: here, xml: text }));
  for (const target of text ? targets : []) fs.writeFileSync(target, text);
}

main();

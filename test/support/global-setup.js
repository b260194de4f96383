import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const AGENTS = /^(claude|codex|cline|aider|opencode|gemini|loki)\b/;

/** Makes the tests' PATH: one folder of links to this machine's programs, without any coding agent. */
export default function setup() {
  const bin = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-bin-'));
  const folders = [path.dirname(process.execPath), ...process.env.PATH.split(path.delimiter), '/usr/sbin', '/sbin'];
  const linked = new Set();
  for (const folder of folders.filter((name) => !name.includes('node_modules') && fs.existsSync(name))) {
    for (const name of fs.readdirSync(folder).filter((entry) => !AGENTS.test(entry) && !linked.has(entry))) {
      fs.symlinkSync(path.resolve(folder, name), path.join(bin, name));
      linked.add(name);
    }
  }
  process.env.LOKI_TEST_PATH = bin;
  return () => fs.rmSync(bin, { recursive: true });
}

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const AGENTS = /^(claude|codex|cline|aider|opencode|gemini|loki)\b/;

/** pyenv and rustup choose a version by the home folder, which the tests replace. This is where they point now. */
function chosenToolchains() {
  const ask = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim();
  return [ask('pyenv', 'which', 'python3'), ask('rustup', 'which', 'cargo')].filter(Boolean).map(path.dirname);
}

/** Makes the tests' PATH: one folder of links to this machine's programs, without any coding agent. */
export default function setup() {
  const bin = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-bin-'));
  const own = [...process.env.PATH.split(path.delimiter), '/usr/sbin', '/sbin'];
  const folders = [...chosenToolchains(), ...own, path.dirname(process.execPath)];
  const linked = new Set(['node']);
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const folder of folders.filter((name) => !name.includes('node_modules') && fs.existsSync(name))) {
    for (const name of fs.readdirSync(folder).filter((entry) => !AGENTS.test(entry) && !linked.has(entry))) {
      fs.symlinkSync(path.resolve(folder, name), path.join(bin, name));
      linked.add(name);
    }
  }
  process.env.LOKI_TEST_PATH = bin;
  const goCache = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-go-'));
  process.env.LOKI_TEST_GOCACHE = goCache;
  return () => {
    for (const folder of [bin, goCache]) fs.rmSync(folder, { recursive: true });
  };
}

import { expect, test } from 'vitest';
import { project } from '../support/project.js';

test("bash completes Loki's commands and flags, and leaves files to the shell", async () => {
  const p = project({ commit: false });
  p.write({ script: (await p.loki('completion', 'bash')).stdout });
  const asked = `. ./script; COMP_WORDS=(loki "$@"); COMP_CWORD=$#; _loki; echo "\${COMPREPLY[@]}"`;
  const complete = (...words) => p.sh('bash', '-c', asked, 'bash', ...words);
  expect(complete('sta')).toBe('start status');
  expect(complete('status')).toBe('status');
  expect(complete('receipt', 'v')).toBe('verify');
  expect(complete('receipt', 'verify', '--r')).toBe('--rerun');
  expect(complete('start', 'spec.md', '--pa')).toBe('--parallel');
  expect(complete('start', '')).toBe('');
  expect((await p.loki('completion', 'csh')).stderr).toContain('bash, zsh, fish');
});

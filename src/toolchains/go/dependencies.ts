import path from 'node:path';
import { parseJson } from '../../system/files.ts';
import type { DependencySupport } from '../project.ts';
import type { Advisory, Reader } from '../shared/audit.ts';
import { captures, listOf, tableOf } from '../shared/project-files.ts';

function goMod(text: string): string[] {
  const local = captures(text, /(?<!\S)(\S+)(?: v\S+)? => [./]/g);
  const required = text.replace(/^(exclude|retract) (\([^()]*\)|.*)/gm, '');
  return captures(required, /(?<!\S)([^\s.]+\.\S+ v\d\S*)/g).filter(
    (entry) => !local.includes(entry.replace(/ .*/, '')),
  );
}

/** govulncheck prints a stream of indented objects. Go rates no advisory, but says whether the code reaches the faulty function. */
export const goReport: Reader = (stdout, exitCode) => {
  const messages = stdout.split(/^(?=\{)/m).map((text) => tableOf(parseJson(text)));
  if (exitCode !== 0 || !messages.some(({ config }) => config)) return null;
  return messages.flatMap(({ finding }): Advisory[] => {
    const { osv, trace } = tableOf(finding);
    const { module, function: called } = tableOf(listOf(trace)[0]);
    if (!called) return [];
    return [{ id: String(osv), package: String(module), severity: 'unrated', title: `the code reaches ${called}` }];
  });
};

export const dependencies: DependencySupport = {
  readers: [[/^go\.mod$/, goMod]],
  nameOf: (entry) => entry.split(' ')[0]?.replace(/\/v\d+$/, ''),
  withoutIndirect: (text) => text.replace(/^.*\/\/ indirect\s*$/gm, ''),
  auditor: async (_root, file) => ({
    name: 'govulncheck',
    folder: path.dirname(file),
    line: 'govulncheck -json ./...',
    hosts: ['vuln.go.dev'],
    read: goReport,
    install: 'Run `go install golang.org/x/vuln/cmd/govulncheck@latest`',
  }),
};

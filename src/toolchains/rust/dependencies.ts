import path from 'node:path';
import { foldersDownTo } from '../../core/paths.ts';
import { parseJson } from '../../system/files.ts';
import type { DependencySupport } from '../project.ts';
import type { Reader } from '../shared/audit.ts';
import { tableOf } from '../shared/project-files.ts';
import { lockedPackages, manifestPackages } from '../shared/toml-dependencies.ts';

export const dependencies: DependencySupport = {
  readers: [
    [/^Cargo\.toml$/, manifestPackages()],
    [/^Cargo\.lock$/, lockedPackages(Boolean)],
  ],
  nameOf: (entry) => /^[\w-]+/.exec(entry)?.[0],
  async auditor({ has }, file) {
    const own = path.dirname(file);
    const folder = foldersDownTo(own).findLast((outer) => has(path.join(outer, 'Cargo.lock'))) ?? own;
    const install = 'Run `cargo install cargo-audit`';
    return {
      name: 'cargo audit',
      folder,
      line: 'cargo audit --json',
      hosts: ['github.com'],
      read: cargoReport,
      install,
    };
  },
};

export const cargoReport: Reader = (stdout) => {
  const { list } = tableOf(tableOf(parseJson(stdout)).vulnerabilities);
  if (!Array.isArray(list)) return null;
  return list.map((entry) => {
    const { id, package: name, title, cvss } = tableOf(tableOf(entry).advisory);
    const score = baseScore(String(cvss));
    const severity = score === null ? 'unrated' : score >= 7 ? 'serious' : 'minor';
    return { id: String(id), package: String(name), severity, title: String(title) };
  });
};

/** The base score of a CVSS 3 vector, or null for anything else. */
export function baseScore(vector: string): number | null {
  const weigh = (metric: string, weights: Record<string, number>): number =>
    weights[new RegExp(`/${metric}:(.)`).exec(vector)?.[1] ?? ''] ?? Number.NaN;
  const spreads = vector.includes('/S:C');
  const unharmed = ['C', 'I', 'A'].map((metric) => 1 - weigh(metric, { H: 0.56, L: 0.22, N: 0 }));
  const harm = 1 - unharmed.reduce((a, b) => a * b);
  const impact = spreads ? 7.52 * (harm - 0.029) - 3.25 * (harm - 0.02) ** 15 : 6.42 * harm;
  const ease =
    8.22 *
    weigh('AV', { N: 0.85, A: 0.62, L: 0.55, P: 0.2 }) *
    weigh('AC', { L: 0.77, H: 0.44 }) *
    weigh('PR', { N: 0.85, L: spreads ? 0.68 : 0.62, H: spreads ? 0.5 : 0.27 }) *
    weigh('UI', { N: 0.85, R: 0.62 });
  if (!vector.startsWith('CVSS:3') || Number.isNaN(impact + ease)) return null;
  return impact <= 0 ? 0 : Math.ceil(Math.min((spreads ? 1.08 : 1) * (impact + ease), 10) * 10) / 10;
}

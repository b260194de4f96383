// Reads what each auditor prints. Null says that it is no finished report, which must never pass for a clean one.
import { parseJson } from '../../../system/files.ts';
import { listOf, tableOf } from './declared.ts';

export interface Advisory {
  id: string;
  package: string;
  severity: 'serious' | 'minor' | 'unrated';
  title: string;
}

export type Reader = (stdout: string, exitCode: number | null) => Advisory[] | null;

function fromRegistry(name: unknown, entry: unknown): Advisory {
  const { url, id, source, severity, title } = tableOf(entry);
  return {
    id: String(url ?? id ?? source).replace(/^.*\/(?=.)/, ''),
    package: String(name),
    severity: /^(high|critical)$/.test(String(severity)) ? 'serious' : 'minor',
    title: `${severity}: ${title}`,
  };
}

const jsonLines = (stdout: string): Record<string, unknown>[] =>
  stdout.split('\n').map((line) => tableOf(parseJson(line)));

export const npmReport: Reader = (stdout) => {
  const { vulnerabilities } = tableOf(parseJson(stdout));
  if (!vulnerabilities) return null;
  return Object.entries(tableOf(vulnerabilities)).flatMap(([name, entry]) =>
    listOf(tableOf(entry).via).flatMap((via) => (typeof via === 'string' ? [] : fromRegistry(name, via))),
  );
};

export const pnpmReport: Reader = (stdout) => {
  const { advisories } = tableOf(parseJson(stdout));
  if (!advisories) return null;
  return Object.values(tableOf(advisories)).map((entry) => fromRegistry(tableOf(entry).module_name, entry));
};

export const yarnReport: Reader = (stdout) => {
  const lines = jsonLines(stdout);
  if (!lines.some(({ type }) => type === 'auditSummary')) return null;
  const advisories = lines
    .filter(({ type }) => type === 'auditAdvisory')
    .map(({ data }) => tableOf(tableOf(data).advisory));
  return advisories.map((entry) => fromRegistry(entry.module_name, entry));
};

/** Yarn 2 and 3 print what pnpm does. Yarn 4 prints a line an advisory, and so nothing if there is none. */
export const berryReport: Reader = (stdout, exitCode) => {
  const advisories = jsonLines(stdout).flatMap(({ value, children }) => {
    const { URL: url, ID: id, Severity: severity, Issue: title } = tableOf(children);
    return severity ? fromRegistry(value, { url, id, severity, title }) : [];
  });
  const isClean = exitCode === 0 && (stdout.trim() === '' || stdout.includes('No audit suggestions'));
  return pnpmReport(stdout, exitCode) ?? (advisories.length > 0 || isClean ? advisories : null);
};

export const bunReport: Reader = (stdout) => {
  const report = parseJson(stdout);
  const entries = Object.entries(tableOf(report));
  if (!report || !entries.every(([, list]) => Array.isArray(list))) return null;
  return entries.flatMap(([name, list]) => listOf(list).map((entry) => fromRegistry(name, entry)));
};

export const pipReport: Reader = (stdout) => {
  const { dependencies } = tableOf(parseJson(stdout));
  if (!Array.isArray(dependencies)) return null;
  return dependencies.map(tableOf).flatMap(({ name, version, vulns }) =>
    listOf(vulns).map((entry) => ({
      id: String(tableOf(entry).id),
      package: String(name),
      severity: 'unrated' as const,
      title: `in version ${version}`,
    })),
  );
};

/** A stream of indented objects. Go rates no advisory, but says whether the code reaches the faulty function. */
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

import path from 'node:path';
import type { CheckOutput, Gap } from '../../../core/checks/check.ts';
import { isManifest } from '../../../core/checks/file-roles.ts';
import { count, listSome, oneLine, unique, withoutUrlLogins } from '../../../core/text.ts';
import { type Declared, declaredIn, ecosystemOf } from '../../../toolchains/dependencies.ts';
import { sourcesIn } from '../../../toolchains/detect.ts';
import type { DependencySupport } from '../../../toolchains/project.ts';
import type { Advisory, Auditor } from '../../../toolchains/shared/audit.ts';
import type { Sources } from '../../../toolchains/shared/project-files.ts';
import { underFrozenRules } from '../../change/variants.ts';
import type { CheckContext } from '../../context.ts';
import { gather, noteOn } from '../../failures.ts';
import { runAudit } from './run.ts';

const LOOK_UP_YOURSELF = 'Look up the new versions in a database of security advisories yourself.';

interface Declaration extends Declared {
  file: string;
}

/** Audits the projects in which these manifests and lockfiles bring in something new. */
export async function auditChange(context: CheckContext, files: readonly string[]): Promise<CheckOutput> {
  const before = await declared(context, context.trees.onto, files);
  const after = await declared(context, context.trees.head, files);
  /** Each has only the packages that are new. */
  const grown: Declaration[] = [];
  for (const declaration of after) {
    const { ecosystem, packages } = declaration;
    const old = new Set(before.flatMap((other) => (other.ecosystem === ecosystem ? other.packages : [])));
    const own = await context.once(ecosystem, () => linkedNames(context, ecosystem));
    const fresh = packages.filter((entry) => !old.has(entry) && !own.has(ecosystem.nameOf(entry) ?? ''));
    if (fresh.length > 0) grown.push({ ...declaration, packages: fresh });
  }
  if (grown.length === 0) return { summary: 'no outside dependency is added or changed', applies: false };

  // A changed settings file could send the audit to a registry that reports no advisories.
  const tree = await underFrozenRules(context);
  const audits = new Map<string, { auditor: Auditor | undefined; declaration: Declaration }>();
  for (const declaration of grown) {
    const auditor = await auditorFor(context, tree, declaration);
    const key = auditor ? [auditor.folder, auditor.line, auditor.input].join('\0') : declaration.file;
    const shared = audits.get(key);
    if (shared) shared.declaration.packages.push(...declaration.packages);
    else audits.set(key, { auditor, declaration });
  }
  const parts: Partial<CheckOutput>[] = [];
  for (const { auditor, declaration } of audits.values())
    parts.push(auditor ? await compare(context, tree, auditor, declaration) : withoutAuditor(declaration));
  const found = gather(parts);
  const summary =
    found.problems.length > 0
      ? `${count(found.problems.length, 'serious flaw')} in new dependencies`
      : found.gaps.length > 0
        ? 'the new dependencies could not be cleared'
        : 'no new high or critical advisory';
  return { summary, ...found, commands: parts.flatMap(({ commands = [] }) => commands) };
}

async function declared({ repo }: CheckContext, tree: string, files: readonly string[]): Promise<Declaration[]> {
  const texts = await Promise.all(files.map((file) => repo.read(tree, file)));
  return files.flatMap((file, at) => {
    const found = texts[at] && declaredIn(file, texts[at]);
    return found ? { file, ...found } : [];
  });
}

const rootOf = async ({ repo }: CheckContext, tree: string): Promise<Sources> =>
  sourcesIn(repo, tree, [...(await repo.list(tree)).keys()]);

/** The names of the head's own packages, if a dependency of such a name is taken from the repository. */
async function linkedNames(context: CheckContext, ecosystem: DependencySupport): Promise<Set<string>> {
  const root = await rootOf(context, context.trees.head);
  const names = new Set<string>();
  if (!(await ecosystem.linksOwnPackages?.(root))) return names;
  for (const file of root.files.filter((name) => isManifest(name) && ecosystemOf(name) === ecosystem)) {
    const name = ecosystem.ownName?.(file, (await root.read(file)) ?? '');
    if (name) names.add(name);
  }
  return names;
}

const auditorFor = async (
  context: CheckContext,
  tree: string,
  { ecosystem, file }: Declaration,
): Promise<Auditor | undefined> => ecosystem.auditor?.(await rootOf(context, tree), file);

function withoutAuditor({ file }: Declaration): Partial<CheckOutput> {
  const reason = `${file} changes dependencies, and Loki knows no program that audits them.`;
  return { gaps: [{ id: 'audit-not-run', reason, remedy: LOOK_UP_YOURSELF }] };
}

const nameOf = (advisory: Advisory): string => `${advisory.id} in ${advisory.package}`;

const isSkipped = ({ severity }: Advisory): boolean => severity === 'skipped';

function skippedGap(auditorName: string, skipped: readonly Advisory[]): Gap[] {
  const [first] = skipped;
  if (!first) return [];
  const reason = `${auditorName} could not look up ${listSome(skipped.map((one) => one.package))}: ${oneLine(first.title)}`;
  return [{ id: 'audit-not-run', reason, remedy: LOOK_UP_YOURSELF }];
}

/** An audit may pass over a new package, as when the lockfile lacks it, or it is only for another platform. */
function leftOutGap(auditorName: string, { ecosystem, packages }: Declaration, lookedUp: readonly string[]): Gap[] {
  const names = unique(packages.map((entry) => ecosystem.nameOf(entry) ?? entry)).filter(
    (name) => !lookedUp.includes(name),
  );
  if (names.length === 0) return [];
  const reason = `${auditorName} did not look up ${listSome(names.map(withoutUrlLogins))}.`;
  return [
    {
      id: 'audit-not-run',
      reason,
      remedy: `If the lockfile is out of date, update it. Otherwise look the packages up yourself.`,
    },
  ];
}

async function compare(
  context: CheckContext,
  tree: string,
  auditor: Auditor,
  declaration: Declaration,
): Promise<Partial<CheckOutput>> {
  const name = `\`${auditor.name}\`${auditor.folder === '.' ? '' : ` in ${auditor.folder}`}`;
  const audit = await runAudit(context, tree, auditor);
  const commands = [{ command: auditor.name, exitCode: audit.exitCode }];
  if ('why' in audit) {
    const remedy = `${audit.isMissing ? auditor.install : 'Let it reach its advisory database'}, then run \`loki verify\` again.`;
    const reason = `${declaration.file} changes dependencies, and ${name} could not run: ${audit.why}`;
    return { commands, gaps: [{ id: 'audit-not-run', reason, remedy }] };
  }
  const advisories = [...new Map(audit.advisories.map((advisory) => [nameOf(advisory), advisory])).values()];
  const weighty = advisories.filter(({ severity }) => severity !== 'minor');
  const known = weighty.length > 0 ? await onBase(context, auditor, declaration) : [];
  const added = weighty.filter((advisory) => !known?.includes(nameOf(advisory)));
  const isSure = (advisory: Advisory): boolean => known !== null && advisory.severity === 'serious';
  const describe = (advisory: Advisory): string => `${name} reports ${nameOf(advisory)} (${oneLine(advisory.title)}).`;
  const state = (what: string, some: Advisory[]): string[] => noteOn(what, some.map(nameOf), 5);
  const remedy = 'Move to a version without it, or drop the dependency.';
  const doubt = known ? 'It is new, and has no rating.' : 'The base could not be audited, so it may be old.';
  return {
    commands,
    problems: added.filter(isSure).map((advisory) => `${describe(advisory)} ${remedy}`),
    gaps: [
      ...added
        .filter((advisory) => !isSure(advisory) && !isSkipped(advisory))
        .map((advisory): Gap => ({ id: 'audit-advisory', reason: `${describe(advisory)} ${doubt}`, remedy })),
      ...skippedGap(name, added.filter(isSkipped)),
      ...(audit.lookedUp ? leftOutGap(name, declaration, audit.lookedUp) : []),
    ],
    notes: [
      ...state(
        'The base has these advisories too',
        weighty.filter((advisory) => !added.includes(advisory) && !isSkipped(advisory)),
      ),
      ...state(
        'Advisories below high',
        advisories.filter((advisory) => !weighty.includes(advisory)),
      ),
    ],
  };
}

/** The base's advisories for the same project, or null if its audit could not run. */
async function onBase(
  context: CheckContext,
  auditor: Auditor,
  { file, ecosystem }: Declaration,
): Promise<string[] | null> {
  const { repo, trees } = context;
  const inProject = [...(await repo.list(trees.onto)).keys()].filter(
    (other) => [auditor.folder, path.dirname(file)].includes(path.dirname(other)) && ecosystemOf(other) === ecosystem,
  );
  const had = (await declared(context, trees.onto, inProject)).filter(({ packages }) => packages.length > 0);
  const counterpart = had.find((other) => other.file === file) ?? had[0];
  if (!counterpart) return [];
  const ofBase = await auditorFor(context, trees.onto, counterpart);
  const audit = ofBase && (await runAudit(context, trees.onto, ofBase));
  return !audit || 'why' in audit ? null : unique(audit.advisories.map(nameOf));
}

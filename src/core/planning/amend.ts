import type { AmendmentRequest } from '../agents/replies.ts';
import { isLokiFile, isRuleFile, isSensitive, isTestFile, operationsRole } from '../checks/file-roles.ts';
import { isManifestOf, recordsDependencies } from '../checks/lockfiles.ts';
import { programsIn } from '../checks/shell-programs.ts';
import { isGlob, leavesRepository, matcher, overlap, tidy } from '../paths.ts';
import { unique } from '../text.ts';

export interface AmendmentContext {
  /** What the task may write already. */
  paths: readonly string[];
  /** The paths of the other running tasks. */
  held: readonly string[];
  existing: ReadonlySet<string>;
  changed: readonly string[];
  /** The commands that the plan and the config judge the work by. */
  commands: readonly string[];
  /** The persona's scope is tests. */
  isTestsOnly: boolean;
}

export interface Ruling {
  /** Granted by rule. */
  granted: string[];
  /** Harmless files that another running task may write at the moment. */
  held: string[];
  /** What only a person may grant, or null. */
  forPerson: AmendmentRequest | null;
}

/** A request for more files than this is no small correction, so a person must grant it. */
const MAX_BY_RULE = 20;

export const NO_CHANGE: AmendmentRequest = { paths: [], changesTests: [], acceptance: [], commands: {}, reason: '' };

export function ruleOn(change: AmendmentRequest, context: AmendmentContext): Ruling {
  const isAllowed = matcher(context.paths);
  const checkPrograms = context.commands.flatMap(programsIn);
  const isHarmless = (file: string): boolean => {
    if (checkPrograms.includes(file) && context.existing.has(file)) return false;
    if (isLokiFile(file) || isSensitive(file) || operationsRole(file) || isRuleFile(file)) return false;
    return isTestFile(file) ? !context.existing.has(file) : !context.isTestsOnly;
  };

  const harmless: string[] = companionLockfiles(context, isAllowed);
  const risky: string[] = [];
  for (const pattern of change.paths.filter((path) => !leavesRepository(path)).map(tidy)) {
    const files = filesMeant(pattern, context).filter((file) => !isAllowed(file));
    if (files.length > MAX_BY_RULE) risky.push(pattern);
    else for (const file of files) (isHarmless(file) && !isGlob(file) ? harmless : risky).push(file);
  }

  if (unique(harmless).length > MAX_BY_RULE) risky.push(...harmless.splice(0));
  const held = unique(harmless).filter((file) => overlap([file], context.held));
  const rest = { ...change, paths: unique(risky) };
  const asksMore = [rest.paths, rest.changesTests, rest.acceptance, Object.keys(rest.commands)].some((l) => l.length);
  return { granted: unique(harmless).filter((file) => !held.includes(file)), held, forPerson: asksMore ? rest : null };
}

/** Expands a pattern to files. The rule never grants a pattern, as it could not tell what that would match later. */
function filesMeant(pattern: string, { changed, existing }: AmendmentContext): string[] {
  const matches = matcher([pattern]);
  const touched = changed.filter(matches);
  if (touched.length > 0) return touched;
  const present = [...existing].filter(matches);
  const isFolder = !/\.[^/]+$/.test(pattern);
  return present.length > 0 ? present : [isFolder && !isGlob(pattern) ? `${pattern}/**` : pattern];
}

/** The changed lockfiles whose manifests the task may change. A package manager rewrites those without being asked. */
function companionLockfiles({ changed }: AmendmentContext, isAllowed: (file: string) => boolean): string[] {
  const allowed = changed.filter(isAllowed);
  return changed.filter(
    (file) => !isAllowed(file) && recordsDependencies(file) && allowed.some((manifest) => isManifestOf(manifest, file)),
  );
}

import { isDeepStrictEqual } from 'node:util';
import type { CheckRequest } from '../../core/checks/check.ts';
import { loweredThresholds } from '../../core/checks/thresholds.ts';
import { type AppSettings, appSetting } from '../../core/config/app.ts';
import { COMMAND_NAMES, type Commands, type Config, configSchema } from '../../core/config/config.ts';
import { describeIssues } from '../../core/config/schema.ts';
import { LokiError } from '../../core/errors.ts';
import { leavesRepository } from '../../core/paths.ts';
import { unique } from '../../core/text.ts';
import { variableName } from '../../report/receipt/index.ts';
import type { Receipt } from '../../report/receipt/schema.ts';
import type { Repo } from '../../system/git/repo.ts';
import { detectCommands } from '../../toolchains/detect.ts';
import { fitsMask, LOCAL, PLACEHOLDER } from './mask.ts';

const linesOf = (...sets: Commands[]): string[] => sets.flatMap((set) => Object.values(set).filter(Boolean));

const unusable = (cause: string): LokiError =>
  new LokiError(
    `The receipt cannot be rerun: ${cause}.`,
    'Check it without --rerun, or run `loki verify` on its branch.',
  );

/**
 * Rebuilds the check request that produced a receipt's facts. A receipt omits the values of variables and local paths,
 * so those come from `configs`, the repository's own settings.
 */
export function requestIn(receipt: Receipt, configs: readonly Config[]): CheckRequest {
  const { base, head, inputs, expectedChanges } = receipt;
  const known = [
    ...linesOf(...configs.map(({ commands }) => commands)),
    ...configs.flatMap(({ app }) => appLines(app)),
  ];
  const unmask = (line: string): string => {
    const whole = PLACEHOLDER.test(line) ? known.find((candidate) => fitsMask(line, candidate)) : line;
    if (whole === undefined)
      throw unusable(`\`${line}\` names a path on its own machine or a secret, and loki.yaml has no such command`);
    return whole;
  };
  const unmaskAll = (commands: Commands): Commands =>
    Object.fromEntries(Object.entries(commands).map(([name, line]) => [name, unmask(line)]));

  const claims = inputs.claims.map(({ requirement: id, tests, unchanged, tried }) => {
    const requirement = receipt.requirements.find((candidate) => candidate.id === id);
    if (!requirement) throw unusable(`it has evidence for ${id}, which is none of its requirements`);
    const command = requirement.proof === 'command' ? unmask(requirement.command ?? '') : undefined;
    return { requirement: { ...requirement, command }, tests, unchanged, ...(tried && { tried }) };
  });
  const project = {
    base,
    commands: unmaskAll(inputs.commands),
    plannedCommands: unmaskAll(inputs.plannedCommands),
    checks: checksIn(receipt, configs),
    ...(inputs.app !== undefined && { app: inputs.app && appIn(inputs.app, unmask) }),
    ...(inputs.folder && { folder: folderIn(receipt) }),
  };
  const { paths, hasPlan, allowedRisks, research, verification, checker } = inputs;
  const changedBefore = hasPlan ? expectedChanges : [];
  // A loop's receipt without the `diff` fact does not claim that anything changed.
  const mayBeEmpty = checker !== undefined && !receipt.facts.some(({ id }) => id === 'diff');
  return {
    stage: 'final',
    project,
    onto: base,
    head,
    mayBeEmpty,
    paths,
    claims,
    expectedChanges,
    changedBefore,
    hasPlan,
    allowedRisks,
    research,
    ...(inputs.easedSettings && { easedSettings: inputs.easedSettings }),
    ...(verification && { verification: unmask(verification) }),
    ...(checker && { checker: { ...checker, command: unmask(checker.command) } }),
  };
}

const appLines = (app: Config['app']): string[] =>
  app ? [...(app.services ?? []), ...(app.start ? [app.start] : [])] : [];

function appIn({ start, pages, services }: AppSettings, unmask: (line: string) => string): Config['app'] {
  const parsed = appSetting.safeParse({
    ...(start && { start: unmask(start) }),
    ...(pages && { pages }),
    ...(services && { services: services.map(unmask) }),
  });
  if (!parsed.success) throw unusable(`its app settings are not valid (${describeIssues(parsed.error)})`);
  return parsed.data;
}

/** Where the receipt's run was started. */
export function folderIn({ inputs: { folder = '.' } }: Receipt): string {
  if (leavesRepository(folder)) throw unusable(`it was started in ${folder}, outside the repository`);
  return folder;
}

function checksIn({ inputs }: Receipt, configs: readonly Config[]): Config['checks'] {
  const parsed = configSchema.shape.checks.safeParse(inputs.checks);
  if (!parsed.success) throw unusable(`its checks settings are not valid (${describeIssues(parsed.error)})`);
  const outside = [...parsed.data.copy, ...parsed.data.junit].find(leavesRepository);
  if (outside) throw unusable(`it names ${outside}, outside the repository`);
  const entryFor = (name: string): string =>
    configs.map(({ checks }) => checks.env.findLast((entry) => variableName(entry) === name)).find(Boolean) ?? name;
  const folders = configs.flatMap(({ checks }) => checks.writable);
  const writable = parsed.data.writable.flatMap((entry) =>
    entry.includes(LOCAL) ? folders.filter((folder) => fitsMask(entry, folder)) : entry,
  );
  // The folders that commands may read come from this machine's settings, never from the receipt.
  const readable = configs.at(-1)?.checks.readable;
  return { ...parsed.data, readable, env: parsed.data.env.map(variableName).map(entryFor), writable: unique(writable) };
}

/**
 * Lists what the request would run, skip or expose beyond what `loki verify` would with the base's `frozen` settings.
 * The receipt chooses that base, so any access to this machine must also be allowed by the user's `own` settings.
 */
export async function unapprovedActions(
  repo: Repo,
  request: CheckRequest,
  frozen: Config,
  own: Config,
): Promise<string[]> {
  const { project, claims, head } = request;
  const detected = await Promise.all(
    [project.base, head].map((commit) => detectCommands(repo, commit, project.folder)),
  );
  const commands = COMMAND_NAMES.flatMap((name) => {
    const configured = frozen.commands[name];
    const usual = configured === undefined ? detected.flatMap((set) => set[name] ?? []) : [configured];
    const line = project.commands[name] ?? project.plannedCommands[name];
    if (line) return usual.includes(line) ? [] : [`run \`${line}\` for ${name}`];
    const isSkipped = line === '' ? usual.some(Boolean) : Boolean(configured);
    return isSkipped ? [`skip ${name}`] : [];
  });
  const known = linesOf(frozen.commands, ...detected);
  const proofs = claims.flatMap(({ requirement: { id, command } }) =>
    command && !known.includes(command) ? [`run \`${command}\` for ${id}`] : [],
  );
  const { verification } = request;
  const overall = verification && !known.includes(verification) ? [`run \`${verification}\` as the verification`] : [];
  const lacks = (has: (checks: Config['checks']) => boolean): boolean => !has(frozen.checks) || !has(own.checks);
  const settings = (['env', 'copy', 'writable', 'junit'] as const).flatMap((key) =>
    project.checks[key]
      .filter((entry) => lacks((checks) => checks[key].includes(entry)))
      .map((entry) => `set checks.${key} to ${key === 'env' ? variableName(entry) : entry}`),
  );
  const network = project.checks.network && lacks((checks) => checks.network) ? ['set checks.network'] : [];
  const checker = request.checker ? [`run \`${request.checker.command}\` in place of the facts`] : [];
  const app = isDeepStrictEqual(project.app ?? {}, frozen.app ?? {})
    ? []
    : [`set app to ${JSON.stringify(project.app ?? {})}`];
  const lowered = loweredThresholds(project.checks, frozen.checks).map((key) => `lower checks.${key}`);
  return [...commands, ...app, ...proofs, ...overall, ...checker, ...settings, ...network, ...lowered];
}

import { oneLine, withoutUrlLogins } from '../../../core/text.ts';
import type { Advisory, Auditor } from '../../../toolchains/shared/audit.ts';
import { inFolder } from '../../../toolchains/shared/shell.ts';
import type { CommandResult } from '../../../workspace/command-result.ts';
import { dependencyTree, WITHOUT_SCRIPTS } from '../../../workspace/setup/dependency-tree.ts';
import { hidesLogins } from '../../../workspace/setup/named-logins.ts';
import type { CheckContext } from '../../context.ts';

const SECONDS = 90;

export type Audit = { exitCode: number | null } & (
  | { advisories: Advisory[]; lookedUp: string[] | undefined }
  | { why: string; isMissing: boolean }
);

/** A change can make a package manager run the change's code, so the first try gets no registry logins. */
export async function runAudit(context: CheckContext, tree: string, auditor: Auditor): Promise<Audit> {
  const line = inFolder(auditor.folder, auditor.line);
  const options = {
    downloads: true,
    hosts: auditor.hosts ?? [],
    label: `\`${auditor.name}\``,
    timeoutMs: SECONDS * 1000,
    keepsStreams: true,
    input: auditor.input ?? '',
  };
  const read = (ran: CommandResult): Audit => readAudit(ran, auditor, context.workspace.mask);
  // New advisories appear while a tree stays the same, so an earlier result is no use.
  const audit = read(await context.shell(tree, line, { ...options, skipsCache: true }));
  if ('advisories' in audit || audit.isMissing || !hidesLogins(context.workspace, context.request.project))
    return audit;
  const { base } = context.trees;
  const withoutCode = tree === base ? base : await dependencyTree(context.repo, base, tree, context.workspace.work);
  if (!withoutCode) return audit;
  const checkout = await context.open(withoutCode);
  return read(await checkout.run(line, { ...options, logins: true, variables: WITHOUT_SCRIPTS }));
}

function readAudit(ran: CommandResult, auditor: Auditor, mask: (text: string) => string): Audit {
  const { exitCode, streams } = ran;
  if (ran.timedOut || !streams) {
    const why = ran.ms >= SECONDS * 1000 ? `it gave no answer in ${SECONDS} seconds` : 'its report was cut short';
    return { exitCode: null, why, isMissing: false };
  }
  const advisories = auditor.read(streams.stdout, exitCode);
  if (advisories) return { exitCode, advisories, lookedUp: auditor.lookedUp?.(streams.stdout) };
  const stderr = mask(streams.stderr).slice(-2000);
  const isMissing = exitCode === 127 || /no such command/.test(stderr);
  const said = oneLine(withoutUrlLogins(stderr.trim() || mask(streams.stdout)), 300);
  return { exitCode, why: isMissing ? 'it is not installed' : said || `it exited with ${exitCode}`, isMissing };
}

import { gunzipSync } from 'node:zlib';
import { oneLine, shellQuote } from '../../../core/text.ts';
import type { Auditor } from '../../../toolchains/shared/audit/auditors.ts';
import type { Advisory } from '../../../toolchains/shared/audit/reports.ts';
import { dependencyTree, WITHOUT_SCRIPTS } from '../../../workspace/setup/dependency-tree.ts';
import { hidesLogins } from '../../../workspace/setup/named-logins.ts';
import type { CheckContext } from '../../context.ts';

const SECONDS = 90;

/**
 * Runs the auditor under a short limit of its own, and prints its streams apart and packed, as only the end of a
 * command's output is kept. It always exits 1: passes are cached by tree, and advisories appear while a tree stands still.
 */
const WRAPPER = `
const [cwd, line] = process.argv.slice(-2);
const options = { cwd, encoding: 'utf8', timeout: ${SECONDS * 1000}, killSignal: 'SIGKILL', maxBuffer: 1 << 28 };
const { status, stdout, stderr, error } = require('child_process').spawnSync('/bin/sh', ['-c', line], options);
const result = JSON.stringify({ status, stdout: stdout ?? '', stderr: (stderr ?? '').slice(-2000), error: error?.code });
console.log('audit<' + require('zlib').gzipSync(result).toString('base64') + '>');
process.exitCode = 1;`;

interface Printed {
  status: number | null;
  stdout: string;
  stderr: string;
  error?: string;
}

export type Audit = { exitCode: number | null } & ({ advisories: Advisory[] } | { why: string; isMissing: boolean });

/** An audit runs package managers, which a change can make run its own code. So at first it gets no registry logins. */
export async function runAudit(context: CheckContext, tree: string, auditor: Auditor): Promise<Audit> {
  const words = [process.execPath, '-e', WRAPPER, `./${auditor.folder}`, auditor.line];
  const line = words.map(shellQuote).join(' ');
  const options = { downloads: true, label: `\`${auditor.name}\`` };
  const audit = readAudit((await context.shell(tree, line, options)).output, auditor);
  if ('advisories' in audit || audit.isMissing || !hidesLogins(context.workspace, context.request.project))
    return audit;
  const { base } = context.trees;
  const withoutCode = tree === base ? base : await dependencyTree(context.repo, base, tree, context.workspace.work);
  if (!withoutCode) return audit;
  const site = await context.open(withoutCode);
  return readAudit((await site.run(line, { ...options, logins: true, variables: WITHOUT_SCRIPTS })).output, auditor);
}

function readAudit(output: string, auditor: Auditor): Audit {
  const packed = /audit<([\w+/=]+)>/.exec(output)?.[1];
  if (!packed) return { exitCode: null, why: 'its report was cut short', isMissing: false };
  const { status, stdout, stderr, error }: Printed = JSON.parse(gunzipSync(Buffer.from(packed, 'base64')).toString());
  const advisories = error ? null : auditor.read(stdout, status);
  if (advisories) return { exitCode: status, advisories };
  const isMissing = status === 127 || /no such command/.test(stderr);
  const said = oneLine(stderr.trim() || stdout, 300).replace(/\/\/[^\s/@]+@/g, '//') || `it exited with ${status}`;
  const why =
    error === 'ETIMEDOUT' ? `it gave no answer in ${SECONDS} seconds` : isMissing ? 'it is not installed' : said;
  return { exitCode: status, why, isMissing };
}

import type { Lab } from './lab.ts';
import type { Ran } from './site.ts';

const IF_ONLY_HERE =
  'If it passes in your own checkout, give Loki what it lacks: `checks.env` for variables, ' +
  '`checks.copy` for ignored files, `commands.setup` for anything to install.';
const NO_NETWORK =
  /ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND|fetch failed|network is unreachable|connection refused|name resolution|(could not|couldn't) resolve|dial tcp/i;
const NO_SOCKET = /connect ENOENT|dial unix|\.sock\b|\.s\.PGSQL/;
const NO_WRITING = /EROFS|read-only file system|operation not permitted/i;

/** What to set if a command fails on the base only in Loki's checkout, going by what it printed. */
export function ifOnlyHere(lab: Lab, ran: Ran): string {
  if (!lab.grounds.sandbox.name) return IF_ONLY_HERE;
  const said = [ran.output, ...(ran.tests ?? []).map(({ message }) => message)].join('\n');
  const isOffline = !lab.request.project.checks.network;
  const hints = [
    isOffline &&
      NO_NETWORK.test(said) &&
      'It seems to need the network or a server on this machine, which the sandbox shuts out: set `checks.network: true`.',
    NO_SOCKET.test(said) && "It seems to need a Unix socket: add the socket's folder to `checks.writable`.",
    NO_WRITING.test(said) && 'It seems to write outside its checkout: add that folder to `checks.writable`.',
  ].filter(Boolean);
  if (hints.length > 0) return hints.join(' ');
  return `${IF_ONLY_HERE} In the sandbox it may also need \`checks.network\`, or \`checks.writable\` for other folders.`;
}

// macOS's sandbox. The profile has unit tests, but has not been run on a Mac.
import type { Layout, Rule } from './layout.ts';

const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&')}"`;

function fileRules({ place, access }: Rule): string[] {
  const below = `(subpath ${quoted(place)})`;
  // A later rule overrides an earlier one only for the same operation. Metadata stays readable, to resolve paths.
  const reading = `(${access === 'read' || access === 'write' ? 'allow' : 'deny'} file-read-data ${below})`;
  return [reading, `(${access === 'write' ? 'allow' : 'deny'} file-write* ${below})`];
}

function networkRules({ rules, network }: Layout): string[] {
  const hosts = network ? '"*:*"' : '"localhost:*"';
  const sockets = rules.filter(({ access }) => access === 'write').map(({ place }) => `(subpath ${quoted(place)})`);
  const resolver = network ? ['(literal "/private/var/run/mDNSResponder")'] : [];
  return [
    '(deny network*)',
    `(allow network-bind network-inbound (local ip ${hosts}))`,
    `(allow network-outbound (remote ip ${hosts}))`,
    ...[...sockets, ...resolver].map((filter) => `(allow network-bind network-inbound network-outbound ${filter})`),
  ];
}

export function seatbeltProfile(layout: Layout): string {
  return [
    '(version 1)',
    '(allow default)',
    // Each of these would have another process act outside the sandbox.
    '(deny appleevent-send lsopen job-creation)',
    '(deny signal process-info*)',
    '(allow signal process-info* (target same-sandbox))',
    '(deny file-write*)',
    '(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|stdout|stderr|dtracehelper)$"))',
    ...layout.rules.flatMap(fileRules),
    ...networkRules(layout),
  ].join('\n');
}

import { readIfExists } from '../files.ts';

/** A line of the kernel's table has a local address with a port in hex, a remote one, and a state. 0A is listening. */
const LISTENING = /^\s*\d+: \w+:(\w{4}) \S+ 0A /gm;

/** The TCP ports on which this machine's servers listen. Only Linux has these tables, so elsewhere the list is empty. */
export const listeningPorts = (): number[] =>
  ['/proc/net/tcp', '/proc/net/tcp6'].flatMap((table) =>
    [...(readIfExists(table) ?? '').matchAll(LISTENING)].map(([, port = '']) => Number.parseInt(port, 16)),
  );

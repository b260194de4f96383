import path from 'node:path';
import { isFolder } from '../files.ts';
import type { Layout, Rule } from './layout.ts';

export const isBubblewrap = (program: string): boolean => path.basename(program) === 'bwrap';

function mount({ place, access, source = place }: Rule): string[] {
  if (access === 'write') return ['--bind', source, place];
  if (access === 'read') return ['--ro-bind', place, place];
  // A hidden file reads as empty. Package managers give up over a settings file that they may not open.
  return isFolder(place) ? ['--tmpfs', place] : ['--dev-bind', '/dev/null', place];
}

export function bubblewrapArguments({ rules, links, cwd, network }: Layout): string[] {
  const sealed = rules.filter(({ place, access }) => access === 'hidden' && isFolder(place));
  return [
    ...['--unshare-all', ...(network ? ['--share-net'] : []), '--die-with-parent', '--new-session'],
    // Root would keep the right to undo the mounts. It needs SETFCAP to start a sandbox inside, as Codex does.
    ...['--cap-drop', 'ALL', ...(process.getuid?.() === 0 ? ['--cap-add', 'CAP_SETFCAP'] : [])],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'],
    ...rules.flatMap(mount),
    ...links.flatMap(({ place, target }) => ['--symlink', target, place]),
    ...sealed.flatMap(({ place }) => ['--remount-ro', place]),
    ...['--chdir', cwd, '--'],
  ];
}

/** If all that was printed is bubblewrap's own complaint, the program never ran. */
export function failureToStart(output: string): string | null {
  const [complaint, program, cause] = /^bwrap: (?:execvp (.+): )?(.+)\n$/.exec(output) ?? [];
  if (!complaint) return null;
  return program ? `${program}: cannot be started (${cause})` : `The sandbox cannot be started: ${cause}`;
}

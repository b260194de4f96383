import type { Check } from '../core/check.ts';
import { isLokiFile } from '../core/file-roles.ts';
import { count } from '../core/text.ts';
import type { Lab } from './lab.ts';

/** There is a real change, and no conflict is left in it. */
export const diff: Check<Lab> = {
  id: 'diff',
  stages: ['attempt', 'final'],
  async examine(lab) {
    const files = lab.changed.filter((file) => !isLokiFile(file));
    const problems: string[] = [];
    let isReal = false;
    for (const file of files) {
      const [before, after] = await Promise.all([
        lab.repo.read(lab.trees.onto, file),
        lab.repo.read(lab.trees.head, file),
      ]);
      isReal ||=
        before === after
          ? before === null || !isBlank(before)
          : differsBeyondWhitespace(file, before ?? '', after ?? '');
      if (conflicts(after) > conflicts(before)) problems.push(`${file} holds conflict markers.`);
    }
    if (problems.length > 0) return { summary: 'conflict markers are left', problems };
    if (isReal) return { summary: `${count(files.length, 'file')} changed` };
    if (lab.request.mayBeEmpty) return { summary: 'no change, and none is needed', applies: false };
    const what =
      lab.changed.length === 0
        ? 'nothing changed'
        : files.length === 0
          ? "only Loki's own files changed"
          : 'only whitespace changed';
    return { summary: what, problems: [`There is nothing to verify: ${what}.`] };
  },
};

const isBlank = (text: string): boolean => text.trim() === '';

const conflicts = (text: string | null): number =>
  text?.match(/^<{7} ([0-9a-f]{7,64}\b|(HEAD|ours|Updated upstream)\r?$)/gm)?.length ?? 0;

/** Space between words and inside quotes is meaning, and so is indentation in some languages. */
function differsBeyondWhitespace(file: string, before: string, after: string): boolean {
  const indents = /\.(py|ya?ml)$|(^|\/)Makefile$/.test(file);
  const essence = (text: string): string =>
    text
      .split('\n')
      .filter((line) => !isBlank(line))
      .map((line) => (indents ? (/^\s*/.exec(line)?.[0] ?? '') : '') + (line.match(TOKEN) ?? []).join(' '))
      .join(indents ? '\n' : ' ');
  return essence(before) !== essence(after);
}

const TOKEN = /"[^"]{0,200}"|'[^']{0,200}'|`[^`]{0,200}`|[\p{L}\p{N}_]+|\S/gu;

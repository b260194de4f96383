import { type Agent, UNKNOWN_USAGE } from '../core/agents/agent.ts';
import { oneLine } from '../core/text.ts';
import { lastJsonObject } from './last-json.ts';

/**
 * Chat models miscount a hunk's lines and lose its whitespace, so git is told to tolerate both. They also leave out the
 * context after a hunk, and git then looks only at the file's end. The second try lets such a hunk stand anywhere.
 */
const APPLY = `patch=$(cat; echo .)
apply() { printf %s "\${patch%.}" | git apply --recount --ignore-whitespace --whitespace=nowarn "$@" -; }
apply 2>/dev/null || apply --unidiff-zero`;

const PATCH_START = /^(diff --git |--- \S.*\n\+\+\+ )/;
const PATCH_LINE =
  /^([ +\\-]|@@|$|diff --git |index |(new|deleted|old) (file )?mode |(dis)?similarity |(rename|copy) (from|to) )/;

/** Splits a reply into its patches, fenced or bare, and the text around them. */
function splitReply(reply: string): { patch: string; words: string } {
  const lines = reply.split('\n');
  const patch: string[] = [];
  const words: string[] = [];
  let isInside = false;
  for (const [at, line] of [...lines, 'end'].entries()) {
    const startsFile = PATCH_START.test(`${line}\n${lines[at + 1]}`);
    const isBare = startsFile && line.startsWith('---') && !(isInside && /^[a-z]/.test(lines[at - 1] ?? ''));
    isInside = startsFile || (isInside && PATCH_LINE.test(line));
    // Blank lines after a hunk, and the next file's bare header, would be counted as lines of that hunk.
    if (!isInside || startsFile) while (patch.at(-1) === '') patch.pop();
    if (isBare) patch.push('diff -u');
    (isInside ? patch : words).push(line);
  }
  return { patch: patch.map((line) => `${line}\n`).join(''), words: words.join('\n') };
}

/** The `manual` agent: a person pastes the prompt into a chat, and hands in the reply. */
export const manualAgent: Agent = ({ given = '', scope }) => {
  const { patch, words } = splitReply(given);
  return {
    argv: patch && scope !== 'read' ? ['sh', '-c', APPLY] : ['true'],
    env: {},
    input: patch,
    result: ({ code, stderr }) => ({
      outcome: code === 0 ? 'replied' : 'failed',
      reply: lastJsonObject(words),
      detail:
        code === 0
          ? ''
          : `The patch does not apply, so none of it was taken. Send all of it again, with context lines that are copied exactly from the files: ${oneLine(stderr, 400)}`,
      model: null,
      usage: UNKNOWN_USAGE,
    }),
  };
};

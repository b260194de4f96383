import type { Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

/** Zero-width and direction marks, and the tag characters, which spell ASCII unseen. Joiners shape real text, and stay. */
const UNSEEN = /[\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e01ef}]/gu;
const HTML_ASIDE = /<!--[\s\S]*?(?:-->|$)|<[!?][^>]*(?:>|$)/g;
const MAX_ASIDES = 100;
const TAG = /<[a-z][\w-]*\s(?:[^<>"']|"[^"]*"|'[^']*')*>/gi;
const WORDY_ATTRIBUTE = /\s(?!(?:href|src)\s*=)[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*')/gi;

// These hide nothing, and can take quadratic time.
const OPTIONS = { extensions: [{ disable: { null: ['attention', 'labelStartImage', 'labelStartLink', 'labelEnd'] } }] };

const leavesOf = (node: Nodes): Nodes[] => ('children' in node ? node.children.flatMap(leavesOf) : [node]);

function shown(node: Nodes, source: string, lowerCase: string): string {
  if (node.type === 'html')
    return source.replace(HTML_ASIDE, '').replace(TAG, (tag) => tag.replace(WORDY_ATTRIBUTE, ''));
  if (node.type !== 'definition') return source;
  // `[//]: # (words)` defines a link that nothing uses, and is Markdown's usual way to write a comment.
  const [, ...mentions] = lowerCase.split(`[${node.identifier}]`);
  return mentions.some((after) => !after.startsWith(':')) ? source : '';
}

/** Some Markdown without what GitHub's page hides, as whoever chose the issue has not read that. Code is kept whole. */
export function visible(written: string): string {
  // The parser reads to the paragraph's end for each one that is left open, so with too many, code loses its own too.
  const isCrowded = (written.match(/<[!?]/g) ?? []).length > MAX_ASIDES;
  const markdown = isCrowded ? written.replace(HTML_ASIDE, '') : written;
  const lowerCase = markdown.toLowerCase();
  const leaves = /<|\]:/.test(markdown) ? leavesOf(fromMarkdown(markdown, OPTIONS)) : [];
  let text = '';
  let done = 0;
  let isInComment = false;
  for (const node of leaves) {
    const start = node.position?.start.offset ?? done;
    const end = node.position?.end.offset ?? done;
    // A block of HTML ends at a blank line, and a comment that it leaves open goes on until other HTML closes it.
    const source: string = (isInComment ? '<!--' : '') + markdown.slice(start, end);
    if (!isInComment) text += markdown.slice(done, start);
    if (!isInComment || node.type === 'html') text += shown(node, source, lowerCase);
    if (node.type === 'html') isInComment = source.lastIndexOf('<!--') > source.lastIndexOf('-->');
    done = end;
  }
  return (isInComment ? text : text + markdown.slice(done)).replace(UNSEEN, '');
}

import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { expect, test } from 'vitest';
import { receiptHtml } from '../../src/report/receipt/html.ts';
import { receiptMarkdown } from '../../src/report/receipt/markdown.ts';
import { receiptText } from '../../src/report/receipt/text.ts';
import { receiptSaying } from '../support/receipt.js';

const PIECES = [
  ...['<script>x</script>', '<img src=x onerror=x>', '</title>', '</pre>', '<!--', '[a](b)', '![a](b)', '[a]: b'],
  ...['<http://a.b>', '# ', '> ', '- ', '1. ', '---', '===', '```', '~~~', '`', '``', '*a*', '_a_', '**', '\\', '|'],
  ...['"', '&lt;', '\n', '\n\n', '\r', '\t', '    ', ' ', 'word', '\u001b[2J', '\u202e', '\u2028'],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));
const SEEDED = { seed: 1, numRuns: 300 };

const nodes = (node) => [node, ...(node.children ?? []).flatMap(nodes)];

test('text from outside adds no structure to the Markdown', () => {
  const shape = (text) =>
    nodes(fromMarkdown(receiptMarkdown(receiptSaying(text), 'key')))
      .map(({ type }) => type)
      .filter((type) => !['text', 'inlineCode', 'code', 'paragraph'].includes(type));
  const harmless = shape('word');
  fc.assert(
    fc.property(hostile, (text) => void expect(shape(text)).toEqual(harmless)),
    SEEDED,
  );
});

test('Markdown keeps the words, and makes no link or mention of them', () => {
  const text = '<b>*all*</b> | [x](y) a_b \\ #1';
  const [heading] = fromMarkdown(receiptMarkdown(receiptSaying(text), 'key')).children;
  expect(heading.children).toMatchObject([{ value: `NOT VERIFIED: ${text}` }]);
  const [title] = receiptMarkdown(receiptSaying('@team https://a.example www.a.example'), 'key').split('\n');
  expect(title).not.toMatch(/@team|https:\/\/|www\./);
});

test('text from outside adds no element to the page, and no control character', async () => {
  const tags = (page) => page.match(/<[^>]*>?/g).filter((tag) => !/^<\/?(code|pre)>$/.test(tag));
  const harmless = tags(await receiptHtml(receiptSaying('word'), 'key'));
  const holds = async (text) => {
    const page = await receiptHtml(receiptSaying(text), 'key');
    expect(tags(page)).toEqual(harmless);
    expect(page.replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}|\u202e/u);
  };
  await fc.assert(fc.asyncProperty(hostile, holds), SEEDED);
});

test('the page allows only its own style, puts the gaps first, and never shows unknown as zero', async () => {
  const page = await receiptHtml(receiptSaying('word'), 'key');
  const hash = createHash('sha256')
    .update(/<style>([^<]*)<\/style>/.exec(page)[1])
    .digest('base64');
  expect(page).toContain(`content="default-src 'none'; style-src 'sha256-${hash}';`);
  expect(page).not.toMatch(/<script|<link|href=|src=|url\(|@import/);
  const titles = [...page.matchAll(/<h2>(.*?)</g)].map(([, title]) => title);
  expect(titles.slice(0, 4)).toEqual(['Gaps', 'Facts', 'Requirements', 'Assessments']);
  expect(page).toContain('<td>unknown</td><td>unknown</td><td>0</td>');
});

test('the terminal, too, says what was taken on trust, assumed or allowed', () => {
  const text = receiptText(receiptSaying('word'), new Proxy({}, { get: () => String }));
  for (const title of ['Taken on trust', 'Assumptions', 'Set aside', 'Expected changes', 'Risks', 'Amendments'])
    expect(text).toMatch(new RegExp(`^${title}\\n.*word`, 'm'));
});

import { plainly } from '../plain.ts';
import {
  closingWords,
  type Detail,
  MEANING,
  type ReceiptItem,
  type ReceiptSection,
  reasonsAgainst,
  receiptSections,
  splitCode,
  splitOutput,
} from './outline.ts';
import type { Receipt } from './schema.ts';
import { RECEIPT_STYLE } from './style.ts';

const TONES: Record<Receipt['headline'], string> = {
  VERIFIED: 'pass',
  'VERIFIED WITH GAPS': 'gap',
  'NOT VERIFIED': 'fail',
};

const literal = (text: string): string => text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);

const prose = (text: string): string =>
  splitCode(text)
    .map((part, index) => (index % 2 === 1 ? `<code>${literal(part)}</code>` : literal(part)))
    .join('');

const list = (items: readonly string[]): string => (items.length > 0 ? `<ul>\n${items.join('\n')}\n</ul>` : '');

function withOutput(text: string): string {
  const [first, output] = splitOutput(text);
  return prose(first) + (output && `<pre>${literal(output)}</pre>`);
}

function detail({ kind, text, after = '' }: Detail): string {
  if (kind === 'code') return `<li><code>${literal(text)}</code> <span class="note">${literal(after)}</span></li>`;
  return `<li class="${kind}">${withOutput(text)}</li>`;
}

function item({ status, name, text, details }: ReceiptItem): string {
  const badge = status ? `<span class="status ${status.replace('/', '')}">${status}</span> ` : '';
  return `<li><div class="name">${badge}${literal(name)}</div><div>${withOutput(text)}${list(details.map(detail))}</div></li>`;
}

function table([header = [], ...rows]: string[][]): string {
  const row = (cells: string[], tag: string): string =>
    `<tr>${cells.map((cell) => `<${tag}>${literal(cell)}</${tag}>`).join('')}</tr>`;
  const lines = [row(header, 'th'), ...rows.map((cells) => row(cells, 'td'))];
  return `<div class="table" tabindex="0"><table>\n${lines.join('\n')}\n</table></div>`;
}

function section({ title, lead, items, table: rows }: ReceiptSection): string {
  const body = (lead ? `<p class="lead">${prose(lead)}</p>` : '') + list(items.map(item)) + (rows ? table(rows) : '');
  return `<section><h2>${literal(title)}</h2>${body}</section>`;
}

/** A self-contained HTML page. Its content security policy allows only its own style sheet. */
export async function receiptHtml(unsafe: Receipt, signer: string): Promise<string> {
  const receipt = plainly(unsafe);
  const { headline, title, blockers } = receipt;
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(RECEIPT_STYLE));
  const styleHash = btoa(String.fromCharCode(...new Uint8Array(digest)));
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  const reasons = reasonsAgainst(receipt).map((reason) => `<li>${prose(reason)}</li>`);
  const closing = closingWords(receipt).map((words) => `<p>${prose(words)}</p>`);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${headline}: ${literal(title)}</title>
<style>${RECEIPT_STYLE}</style>
</head>
<body>
<header class="${blockers.length > 0 ? 'fail' : TONES[headline]}">
<h1><strong class="${TONES[headline]}">${headline}</strong> ${literal(title)}</h1>
<p>${MEANING[headline]}</p>${list(reasons)}
</header>
<main>
${receiptSections(receipt, signer).map(section).join('\n')}
</main>
<footer>${closing.join('')}</footer>
</body>
</html>
`;
}

// Fits text into a byte budget. Bytes track the number of tokens better than characters do.
import { describeSource, headerOf, type Memory, memoryLabel } from '../core/config/memory.ts';
import { oneLine } from '../core/text.ts';

const size = (text: string): number => Buffer.byteLength(text);

export interface PromptDocument {
  /** The file where an agent can read the full text. */
  file: string;
  text: string;
}

function cut({ file, text }: PromptDocument, bytes: number): string {
  if (size(text) <= bytes) return text;
  const notice = `\n[Cut here. Read the rest in ${oneLine(file)}.]`;
  const start = Buffer.from(text)
    .toString('utf8', 0, Math.max(0, bytes - size(notice)))
    .replace(/\uFFFD$/, '');
  const lineEnd = start.lastIndexOf('\n');
  return (lineEnd > start.length / 2 ? start.slice(0, lineEnd) : start) + notice;
}

/** Splits the byte budget evenly between documents. Long documents also get what the short ones do not use. */
export function fitDocuments<D extends PromptDocument>(documents: readonly D[], bytes: number): D[] {
  const fitted = documents.map((document) => ({ ...document }));
  let room = bytes;
  for (const [at, document] of fitted.toSorted((a, b) => size(a.text) - size(b.text)).entries()) {
    document.text = cut(document, Math.floor(room / (fitted.length - at)));
    room -= size(document.text);
  }
  return fitted;
}

/** Takes the headers of as many entries as fit. The remaining bytes go to their details, best entry first. */
export function fitEntries(entries: readonly Memory[], bytes: number): string[] {
  let room = bytes;
  const fits = (text: string): boolean => {
    if (size(text) + 3 > room) return false;
    room -= size(text) + 3;
    return true;
  };
  return entries
    .map((entry) => ({
      entry,
      header: `[${memoryLabel(entry)}; from ${oneLine(describeSource(entry), 100)}] ${headerOf(entry)}`,
    }))
    .filter(({ header }) => fits(header))
    .map(({ entry, header }) => {
      const details = oneLine(entry.text.replace(/^.{0,400}(\n|$)/, ''), 800);
      return details && fits(details) ? `${header}\n${details}` : header;
    });
}

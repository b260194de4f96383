import fs from 'node:fs';
import { SystemError } from './errors.ts';

export const MOST_TEXT_BYTES = 2 * 1024 * 1024;

/** Reads a file as people save them: UTF-8 or UTF-16, with or without a byte-order mark, with any line ending. */
export function readText(file: string, name = file): string {
  const stats = fs.statSync(file);
  if (!stats.isFile()) {
    throw new SystemError(
      `${name} is a pipe, a device or a folder, not a file.`,
      'Save the text in a file, and name that.',
    );
  }
  if (stats.size > MOST_TEXT_BYTES) {
    throw new SystemError(`${name} is larger than the limit of 2 MB.`, 'Split it into smaller files.');
  }
  return decodeText(fs.readFileSync(file), name);
}

export function decodeText(bytes: Buffer, name: string): string {
  const text = decode(bytes);
  if (text.includes('\0') || /^(%PDF-|\{\\rtf)/.test(text)) {
    throw new SystemError(`${name} is not a plain text file.`, 'Save it as Markdown or plain text, in UTF-8.');
  }
  return text.replace(/\r+\n?/g, (ending) => (ending.endsWith('\n') ? '\n' : '\n'.repeat(ending.length)));
}

function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return new TextDecoder('utf-16be').decode(bytes);
  const text = new TextDecoder().decode(bytes);
  const isUtf8 = !text.includes('\uFFFD') || bytes.includes('\uFFFD');
  // Decoding as a stream avoids Node's shortcut, which reads this encoding's quotes and dashes as Latin-1.
  return isUtf8 ? text : new TextDecoder('windows-1252').decode(bytes, { stream: true });
}

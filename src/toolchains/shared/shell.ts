import { shellQuote } from '../../core/text.ts';

export function inFolder(folder: string, line: string): string {
  if (folder === '.') return line;
  // After a comment, a here-document or a final `;` or `&`, only a new line can end the group.
  const end = /[#\n]|[;&]\s*$/.test(line) ? '\n' : '; ';
  return `(cd ${shellQuote(`./${folder}`)} && { ${line}${end}})`;
}

/** One command that fails if any of these does. With `goesOn`, a failure does not hide what comes after it. */
export function joinCommands(lines: readonly string[], goesOn: boolean): string | undefined {
  if (lines.length < 2) return lines[0];
  if (goesOn) return `code=0; ${lines.map((line) => `${line} || code=$?; `).join('')}(exit $code)`;
  return lines.map((line) => (/\|\||;/.test(line) && !line.startsWith('(') ? `{ ${line}; }` : line)).join(' && ');
}

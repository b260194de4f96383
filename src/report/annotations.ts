import { clip } from '../core/text.ts';
import type { Diagnostic } from './diagnostics.ts';

const MAX_MESSAGE = 4000;

const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const property = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

/** Formats a diagnostic as a GitHub Actions workflow command. Escaping keeps it on one line. */
export function annotation({ check, level, text, place }: Diagnostic): string {
  const where = place ? `,file=${property(place.file)},line=${place.line}` : '';
  return `::${level} title=${property(`Loki: ${check}`)}${where}::${data(clip(text, MAX_MESSAGE))}\n`;
}

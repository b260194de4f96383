// Cuts a file of any size into pieces that fit in memory, at places where no secret is cut in two.

export interface Piece {
  /** Its bytes as Latin-1, so that writing them back changes none. */
  text: string;
  firstLine: number;
}

const PIECE_BYTES = 4 << 20;
/** Longer than any secret, a private key included. */
const MARGIN = 16 * 1024;

export async function* piecesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Piece> {
  let held = '';
  let firstLine = 1;
  for await (const chunk of chunks) {
    held += chunk.toString('latin1');
    if (held.length < PIECE_BYTES) continue;
    const text = held.slice(0, safeEnd(held));
    yield { text, firstLine };
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) firstLine++;
    held = held.slice(text.length);
  }
  if (held) yield { text: held, firstLine };
}

/** Before a private key that starts near the end. Otherwise after the last line, or the last word of one long line. */
function safeEnd(text: string): number {
  const tail = text.slice(-MARGIN);
  const key = tail.lastIndexOf('-----BEGIN ');
  const afterSeparators = ['\n', ',', ' '].map((separator) => tail.lastIndexOf(separator) + 1);
  return text.length - MARGIN + (key >= 0 ? key : (afterSeparators.find((end) => end > 0) ?? MARGIN));
}

// Test runners shorten a long value, or mark where two values differ, so they print only pieces of a secret.
import { isDistinctive } from './heuristics.ts';

const PIECE_LENGTH = 8;
const EDGE_LENGTH = 5;
const LONG_WORD = new RegExp(`[A-Za-z\\d]{${PIECE_LENGTH},}`, 'g');
const ELLIPSIS = /(\.{3}|…)/;

function* piecesOf(word: string): Generator<string> {
  for (let at = 0; at + PIECE_LENGTH <= word.length; at++) yield word.slice(at, at + PIECE_LENGTH);
}

/** Gives a function that hides pieces of these secrets. `labels` maps each secret to the text that replaces it. */
export function fragmentMask(labels: ReadonlyMap<string, string>): (text: string) => string {
  const labelOfPiece = new Map<string, string>();
  for (const [secret, label] of labels) {
    for (const word of secret.match(LONG_WORD) ?? []) {
      for (const piece of piecesOf(word)) if (isDistinctive(piece)) labelOfPiece.set(piece, label);
    }
  }
  const hideWord = (word: string): string => {
    for (const piece of piecesOf(word)) {
      const label = labelOfPiece.get(piece);
      if (label) return label;
    }
    return word;
  };
  return (text) => {
    const rest = labels.size > 0 ? hideCutEnds(text, labels) : text;
    return labelOfPiece.size > 0 ? rest.replace(LONG_WORD, hideWord) : rest;
  };
}

/** Hides the start of a secret before an ellipsis, and its end after one. */
function hideCutEnds(text: string, labels: ReadonlyMap<string, string>): string {
  const parts = text.split(ELLIPSIS);
  const hidden = parts.map((part, index) => {
    let rest = part;
    for (const [secret, label] of part.length < EDGE_LENGTH ? [] : labels) {
      const start =
        index < parts.length - 1 ? rest.indexOf(secret.slice(0, EDGE_LENGTH), rest.length - secret.length) : -1;
      if (start >= 0 && secret.startsWith(rest.slice(start))) rest = rest.slice(0, start) + label;
      const last = index > 0 ? rest.slice(0, secret.length).lastIndexOf(secret.slice(-EDGE_LENGTH)) : -1;
      if (last >= 0 && secret.endsWith(rest.slice(0, last + EDGE_LENGTH)))
        rest = label + rest.slice(last + EDGE_LENGTH);
    }
    return rest;
  });
  return hidden.join('');
}

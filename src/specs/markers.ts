// The list markers that people type or paste from a word processor, most of which Markdown does not know.

export interface Marker {
  /** The line's text after the marker. */
  rest: string;
  /** Its number as written, such as "2" or "1.3". Null for a bullet or a letter. */
  number: string | null;
  /** False if a sentence may start like this too, as "1.5 is the oldest version" does. */
  isCertain: boolean;
  /** What the markers of one list share, such as "(N)". */
  style: string;
  /** Its place in the list, or null for a bullet. */
  position: number | null;
}

/** Word's bullets are characters of the Symbol and Wingdings fonts, which paste as U+F0xx or as a letter and a tab. */
const BULLET =
  /^(?:[\uf020-\uf0ff\u25a0-\u25ff\u2756\u27a2-\u27a4•‣⁃⁌⁍∙⋅·・･⦁⦾⦿☐☑☒]\ufe0f?|[-*+‐‑‒–—―−－＊](?=\s)|\\[-*+](?=\s)|[o§Øüvq](?=\t| {2}))/u;
/** An arrow, a tick or an emoji, or a hyphen with no space after it. */
const POSSIBLE_BULLET =
  /^(?:[\u2190-\u21ff\u2600-\u27bf»›※\p{Extended_Pictographic}]\ufe0f?|[-=]>|o(?= )|[-–—－](?=[\p{L}`])|\*(?=\p{L}[^*]*$))/u;
/** ①, ⑴, ⒈, ⓐ, ❶, ㊀ and keycaps. */
const ENCLOSED = /^(?:[\u2460-\u24ff\u2776-\u2793\u3220-\u3229\u3251-\u325f\u3280-\u3289]|\d\ufe0f?\u20e3)[.、．]?/u;

const HAN_DIGITS = '一二三四五六七八九十';
const ROMAN = 'i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx'.split(' ');
const LABEL = String.raw`\p{Nd}{1,9}(?:[.．]\p{Nd}{1,9}){0,8}|[${HAN_DIGITS}]{1,3}|[ivx]{2,5}|[IVX]{2,5}|[\u2160-\u217f]|[a-zA-Zａ-ｚＡ-Ｚа-яα-ω]`;
const CLOSER = String.raw`\\?(?:\.\)|[.．。、)）:：])| ?[-–—](?= )|(?=\s)`;
const COUNTED = new RegExp(`^(\\\\?[(（]|[A-Z]{1,5}-?(?=\\d))?(${LABEL})(${CLOSER})`, 'u');
const EMPHASISED = /^(\*{1,3}|_{1,3})([^*_\s][^*_]{0,400})\1/;
const STARTS_SENTENCE = /^\s*(?:\p{Lu}(?:\p{Ll}|\s\p{Ll}{2})|\p{Lo}|[`[]|\*\*)/u;

/** The marker that starts these words, if any. Bold or italic around it makes no difference. */
export function markerOf(words: string): Marker | null {
  const text = words.replace(EMPHASISED, '$2');
  const bullet = BULLET.exec(text) ?? ENCLOSED.exec(text);
  const symbol = bullet ?? POSSIBLE_BULLET.exec(text);
  if (!symbol) return countedMarkerOf(text);
  const style = /^\p{Extended_Pictographic}/u.test(text) ? 'emoji' : symbol[0];
  return { rest: text.slice(symbol[0].length), number: null, isCertain: bullet !== null, style, position: null };
}

function countedMarkerOf(text: string): Marker | null {
  const found = COUNTED.exec(text);
  if (!found) return null;
  const [whole, opener = '', written = '', ending = ''] = found;
  const rest = text.slice(whole.length);
  const label = written.normalize('NFKC');
  const closer = ending.normalize('NFKC').replace('\\', '');
  const isNumber = /^\p{Nd}/u.test(label);
  const isDotted = label.includes('.');
  const isId = /^[A-Z]/.test(opener);
  // The match is not a marker if it is only the start of a decimal, a time, an abbreviation or a file name.
  const runsOn = /^[.:]$/.test(closer) && (isNumber ? /^\p{Nd}/u : /^(?:\p{Ll}|\p{L}\.|[\d\\/])/u).test(rest);
  const needsCloser = !isDotted && !isId && !(isNumber && rest.startsWith('\t'));
  if (runsOn || (closer === '' && needsCloser) || (opener !== '' && !isId && closer !== ')')) return null;

  const parts = label.split('.');
  const last = parts.pop() ?? '';
  return {
    rest,
    number: /^[\d.]+$/.test(label) && !isId ? label : null,
    isCertain: !isId && isCertain(label, closer, rest),
    style: `${opener}${isNumber ? [...parts, 'N'].join('.') : 'A'}${closer}`,
    position: positionOf(last),
  };
}

function isCertain(label: string, closer: string, rest: string): boolean {
  const isYear = /^\p{Nd}{4,}$/u.test(label);
  if (isYear || /[-–—:]/.test(closer)) return false;
  if (closer === '') return label.includes('.') && (rest.startsWith('\t') || STARTS_SENTENCE.test(rest));
  if (closer.endsWith(')')) return /^\P{L}/u.test(label) || !/^[a-z]/.test(rest);
  if (closer !== '.') return !new RegExp(`^[\\p{Nd}${HAN_DIGITS}]+、`, 'u').test(rest);
  if (rest.startsWith('\t')) return true;
  // "A. Lovelace" may be a name, and "2.x" a version.
  if (/^\p{L}/u.test(label)) return /^\p{Ll}/u.test(label) && rest.startsWith(' ');
  return /^(?:\s|$|\p{Lu}\p{L})/u.test(rest) || STARTS_SENTENCE.test(rest);
}

function positionOf(label: string): number {
  if (/^\d+$/.test(label)) return Number(label);
  const roman = ROMAN.indexOf(label.toLowerCase()) + 1;
  return roman > 0 ? roman : (label.codePointAt(label.length - 1) ?? 0);
}

/**
 * The marker of each line that starts a list item. An uncertain one counts only if the document has the marker
 * before or after it too: "1.5" beside "1.4", or a second line with the same arrow. A number such as "1.5" also
 * counts between two items at its own indentation. `lines` are without their `indents`.
 */
export function listMarkers(lines: readonly string[], indents: readonly string[]): (Marker | null)[] {
  const markers = lines.map(markerOf);
  const counts = new Map<string, number>();
  for (const marker of markers) {
    if (!marker) continue;
    const key = `${marker.style} ${marker.position}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
  }
  const hasNeighbour = ({ style, position }: Marker): boolean =>
    position === null
      ? (counts.get(`${style} null`) ?? 0) > 1
      : [position - 1, position + 1].some((other) => counts.has(`${style} ${other}`));
  const isBetweenItems = ({ number }: Marker, index: number): boolean =>
    Boolean(number?.includes('.')) &&
    [index - 1, index + 1].every((other) => markers[other]?.isCertain && indents[other] === indents[index]);
  return markers.map((marker, index) =>
    marker && (marker.isCertain || hasNeighbour(marker) || isBetweenItems(marker, index)) ? marker : null,
  );
}

// Finds the file paths that a task's text names.
import { unique } from '../core/text.ts';

/** The scripts whose words may touch a path, with no space between, and their punctuation. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\p{scx=Thai}\uff00-\uffef`;
/** A word ends at such a script, unless it is a name inside a path, as in "docs/設計.md". */
const PATH_WORD = new RegExp(
  `(?:[^${UNSPACED}\\s\`"'*,;“”‘’«»—→]|(?<=[/_-])[${UNSPACED}]{1,40}(?=[./_-])){1,201}`,
  'gu',
);
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|json|ya?ml|toml|md|py|rs|go|rb|java|kts?|cs|php|swift|dart|vue|svelte|s?css|html|sql|sh|[ch](?:pp)?|txt|xml)$/;

export function pathsIn(text: string): string[] {
  const words = (text.match(PATH_WORD) ?? []).filter((word) => word.length <= 200);
  // Brackets, punctuation, a leading "./" and line numbers are not part of a path.
  const paths = words.map((word) =>
    word.replace(/^[(:]?(?:\.\/)?/, '').replace(/(?::L?\d[\d:-]{0,20})?[.:()]{0,3}$/, ''),
  );
  const isPath = (word: string): boolean =>
    /^[\p{L}\d_.][\p{L}\p{M}\w./@()[\]-]*$/u.test(word) &&
    !/^(?:[A-Z]\w*\.js|\.\w+)$/.test(word) &&
    (EXTENSION.test(word) || (word.includes('/') && /\/$|\.[a-z]{1,10}$/.test(word)));
  return unique(paths.filter(isPath));
}

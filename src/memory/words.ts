/** Words of grammar, and words that nearly every task has. */
const COMMON = `a about after again all also always an and any are as at be because been before both but by can cannot could did
do does each earlier either else every for from had has have here how if in into is it its just may more most must never no
not of on once one only or other our out over same should so some such than that the their them then there these they this
those to too two under until up us was we were what when where which while who why will with within without would you your
add attempt build call change check code create end ensure exist fail failure file fix function gave get give given go
implement index js json jsx keep land lib loki made main make md mjs cjs need new pass project py requirement result return rs
run set spec src support task test ts tsx update use used using value verified work write`;

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]+/gu;

/** Scripts without spaces are read as overlapping pairs of letters. */
const pairs = (run: string): string => ` ${[...run].map((letter, at, all) => letter + (all[at + 1] ?? '')).join(' ')} `;

export const splitWords = (text: string): string[] =>
  text
    .normalize('NFKC')
    .replace(UNSPACED, pairs)
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

export const singular = (word: string): string =>
  word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<=x|ss|sh)es$|(?<![su])s$/, '') : word;

const stem = (word: string): string => singular(word).replace(/(?<=.{3})(ing|ed|e)$/, '');

const NOISE = new Set(COMMON.split(/\s+/).map(stem));

/** The words that say what a text is about, in a form that ignores English endings. */
export const termsOf = (text: string): string[] =>
  splitWords(text.replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, ' '))
    .map(stem)
    .filter((term) => term.length > 1 && !NOISE.has(term) && !/^\d+$/.test(term));

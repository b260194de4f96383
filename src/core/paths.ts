import picomatch from 'picomatch/posix.js';

export const tidy = (pattern: string): string =>
  pattern
    .replace(/^(\.\/)+/, '')
    .replace(/\/+$/, '')
    .replace(/^\.?$/, '**');

// Brackets and parentheses do not count as glob syntax, as web frameworks use them in real file names.
export const isGlob = (pattern: string): boolean => /[*?{]/.test(pattern);

export const leavesRepository = (pattern: string): boolean =>
  /^(\/|~\/|[A-Za-z]:[\\/])/.test(pattern) || pattern.split('/').some((part) => part === '..' || part === '.git');

/** The root, as ".", and each folder from there down to this one. */
export function foldersDownTo(folder = '.'): string[] {
  const names = folder === '.' ? [] : folder.split('/');
  return ['.', ...names.map((_, index) => names.slice(0, index + 1).join('/'))];
}

/** Matches files against globs, file names and folder names. */
export function matcher(patterns: readonly string[]): (file: string) => boolean {
  const tidied = patterns.filter(Boolean).map(tidy);
  const globs = tidied.filter(isGlob).map((glob) => glob.replace(/[()[\]]/g, '\\$&'));
  const matchesGlob = globs.length > 0 ? picomatch(globs, { dot: true, nonegate: true, flags: 's' }) : () => false;
  return (file) => tidied.some((name) => file === name || file.startsWith(`${name}/`)) || matchesGlob(file);
}

function segmentsOverlap(a: string, b: string): boolean {
  if (!isGlob(a)) return matcher([b])(a);
  if (!isGlob(b)) return matcher([a])(b);
  const [startA, startB] = [a, b].map((glob) => glob.replace(/[*?{].*$/, '')) as [string, string];
  const [endA, endB] = [a, b].map((glob) => glob.replace(/^.*[*?}]/, '')) as [string, string];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}

function patternsOverlap(a: string, b: string): boolean {
  const left = tidy(a).split('/');
  const right = tidy(b).split('/');
  const spansFolders = (part: string): boolean => part.includes('**') || /\{[^}]*$/.test(part);
  for (const [index, mine] of left.entries()) {
    const theirs = right[index];
    if (theirs === undefined || spansFolders(mine) || spansFolders(theirs)) return true;
    if (mine !== theirs && !((isGlob(mine) || isGlob(theirs)) && segmentsOverlap(mine, theirs))) return false;
  }
  return true;
}

/** Whether some file could match both lists. In doubt it says yes, which only costs parallelism. */
export const overlap = (a: readonly string[], b: readonly string[]): boolean =>
  a.some((mine) => b.some((theirs) => patternsOverlap(mine, theirs)));

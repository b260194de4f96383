// Puts the statements that judge a change back into its Gradle files. Dependencies and versions may change.
import { diffArrays } from 'diff';
import type { Freezer } from '../project.ts';
import { type Statement, statementsOf } from './gradle-script.ts';

/** A script is a program, so Loki goes by its words: those of tests, of checking plugins, and of switching tasks off. */
const CHECKING_WORDS =
  /(?<![a-z])(test(?![-_]?[fF]ixtures)|check|lint)|Test|Check|Lint|[jJ]acoco|[pP]md|[sS]pot(bugs|less)|detekt|[eE]nabled|onlyIf|ignoreFailures|failOnError|Werror|startParameter|taskGraph|\bapply\W+from/;

/** These may have such a word in a name, as `testImplementation` and `include 'test-utils'` do. */
const DEPENDENCY = /^("\w+"|\w+)[\s(]+(['"]|[\w.]+\s*[(:]|(group|libs|\w*[lL]ibs|projects|deps)\b)/;
const VERSION = /^((def|val|var|String)\s+)?[\w.]+\s*=\s*['"]\d[\w.+-]*['"]$/;
const STRUCTURE = /^(include\b|rootProject\.name\b)|\{$/;

function isRule({ text, isInDependencies }: Statement): boolean {
  const isFree = (isInDependencies && DEPENDENCY.test(text)) || VERSION.test(text) || STRUCTURE.test(text);
  return !isFree && CHECKING_WORDS.test(text);
}

/** A new project brings its own settings, unless its tests were there before. */
const isNewProject = (old: string | null, oldFiles: readonly string[]): boolean =>
  old === null && !oldFiles.some((file) => /(^|\/)src\/test\//.test(file));

export const freezeGradleScript: Freezer = (old, now, oldFiles) =>
  now === null || isNewProject(old, oldFiles) ? null : withOldRules(statementsOf(old ?? ''), statementsOf(now), isRule);

/** A script may read any property, so all but versions are frozen. */
export const freezeGradleProperties: Freezer = (old, now, oldFiles) => {
  if (isNewProject(old, oldFiles)) return null;
  const linesOf = (text: string | null): { text: string }[] =>
    (text ?? '').split(/(?<!\\)\r?\n/).flatMap((line) => (/^\s*([#!]|$)/.test(line) ? [] : { text: line.trim() }));
  const isVersion = (line: string): boolean => /^[\w.-]*version\s*[=:]|^[\w.-]+\s*[=:]\s*\d+\.\d+\.\d/i.test(line);
  return withOldRules(linesOf(old), linesOf(now), ({ text }) => !isVersion(text));
};

/** The new text without the rules that it adds, and with those that it removes. Null if it does neither. */
function withOldRules<Part extends { text: string }>(
  old: Part[],
  now: Part[],
  isFrozen: (part: Part) => boolean,
): string | null {
  const changes = diffArrays(old, now, { comparator: (a, b) => a.text === b.text });
  if (!changes.some(({ added, removed, value }) => (added || removed) && value.some(isFrozen))) return null;
  const kept = changes.flatMap(({ added, removed, value }) =>
    value.filter((part) => (added ? !isFrozen(part) : !removed || isFrozen(part))),
  );
  return `${kept.map(({ text }) => text).join('\n')}\n`;
}

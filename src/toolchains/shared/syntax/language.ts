/** The languages that Loki can parse, by the name of their grammar. */
export type Language = 'javascript' | 'typescript' | 'tsx' | 'python' | 'go' | 'rust';

/** TypeScript's syntax trees have the same shapes as JavaScript's. */
export type LanguageId = 'javascript' | 'python' | 'go' | 'rust';

const EXTENSIONS: readonly [RegExp, Language][] = [
  [/\.([cm]?js|jsx)$/, 'javascript'],
  [/\.[cm]?ts$/, 'typescript'],
  [/\.tsx$/, 'tsx'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
];

export const languageOf = (file: string): Language | null =>
  EXTENSIONS.find(([extension]) => extension.test(file))?.[1] ?? null;

export const familyOf = (language: Language): LanguageId =>
  language === 'typescript' || language === 'tsx' ? 'javascript' : language;

import { variablesOf } from '../environment.ts';
import { copiedSecrets } from './copied.ts';
import { fragmentMask } from './fragments.ts';
import { type Mask, replacer, secretMask, secretsOf, spellingsOf, wholeWord } from './mask.ts';
import type { SettingSecret } from './settings.ts';

/** The settings under `checks` that bring secrets into a run. */
export interface SecretSources {
  env: readonly string[];
  copy: readonly string[];
}

type NamedSecret = Pick<SettingSecret, 'name' | 'value'>;

const secretsInVariables = ({ env }: SecretSources): NamedSecret[] =>
  Object.entries(variablesOf(env)).flatMap(([name, text = '']) =>
    secretsOf(name, text).map((value) => ({ name, value })),
  );

/** Each spelling of each secret that the checks are given, with its label. The longest comes first. */
export function secretLabels(root: string, checks: SecretSources): [secret: string, label: string][] {
  const secrets = [...secretsInVariables(checks), ...copiedSecrets(root, checks.copy)];
  return [...labelsOf(secrets, spellingsOf)].sort(([a], [b]) => b.length - a.length);
}

/** The mask for all that Loki sends or keeps about the project in `root`. `spec` is what the user asked for. */
export function projectMask(root: string, checks: SecretSources, spec = ''): Mask {
  const variables = secretMask(checks.env, spec);
  const copied = copiedSecrets(root, checks.copy);
  const given = secretsInVariables(checks).filter(({ value }) => !spec.includes(value));
  if (copied.length + given.length === 0) return variables;

  const distinct = copied.filter(({ isWord }) => !isWord);
  const hideValues = replacer(labelsOf(distinct, spellingsOf));
  const hideFragments = fragmentMask(labelsOf([...distinct, ...given], (value) => [value]));
  // A word may also be part of a file's name or a test's title, which must stay as they are.
  const words = copied.filter(({ isWord, value }) => isWord && !spec.includes(value));
  const hideWords = replacer(labelsOf(words, spellingsOf), wordOutsidePaths);
  return {
    name: (text) => variables.name(hideValues(text)),
    text: (text) => hideWords(hideFragments(variables.text(hideValues(text)))),
  };
}

const wordOutsidePaths = (value: string): RegExp => new RegExp(`(?<!/)${wholeWord(value).source}(?!/|\\.\\w)`, 'g');

function labelsOf(secrets: readonly NamedSecret[], spellings: (value: string) => string[]): Map<string, string> {
  return new Map(secrets.flatMap(({ name, value }) => spellings(value).map((spelling) => [spelling, `<${name}>`])));
}

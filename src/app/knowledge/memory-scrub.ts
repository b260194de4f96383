import type { Memory } from '../../core/config/memory.ts';
import { oneLine } from '../../core/text.ts';
import { named } from '../../memory/entry.ts';
import type { Lesson } from '../../memory/lessons.ts';
import type { SecretSources } from '../../workspace/secrets/project-mask.ts';
import { scan } from '../../workspace/secrets/scan.ts';
import { spokenSecrets } from '../../workspace/secrets/spoken.ts';
import { masked } from '../receipts/mask.ts';

const HIDDEN = '[secret]';
const SECRET_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD)$/i;
const MAX_LINE = 400;

/**
 * Finds secrets in the texts: strings that look like secrets, strings that the text calls secrets, and the values of
 * this process's secret variables.
 */
export async function secretsIn(texts: readonly string[]): Promise<string[]> {
  const found = await scan(texts.map((text) => ({ file: '.env', text })));
  const own = Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= 8 && texts.some((text) => text.includes(value)) ? [value] : [],
  );
  return [...own, ...texts.flatMap(spokenSecrets), ...found.flatMap(({ value }) => value.split('\n'))]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length);
}

/**
 * Turns lessons into entries without secrets, safe to store and to put in prompts. Lines are shortened last, because a
 * truncated secret would not be recognised.
 */
export async function scrubbed(lessons: readonly Lesson[], root: string, checks: SecretSources): Promise<Memory[]> {
  if (lessons.length === 0) return [];
  const secrets = await secretsIn(lessons.flatMap(({ lines, about }) => [...lines, about]));
  const hide = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);
  const created = new Date().toISOString();
  return lessons.map(({ lines, about, ...lesson }) => {
    const { notes } = masked({ notes: [about, ...lines].map(hide) }, root, checks);
    const [title = '', ...text] = notes.map((line) => oneLine(line, MAX_LINE));
    return named({ ...lesson, about: title, text: text.join('\n'), created });
  });
}

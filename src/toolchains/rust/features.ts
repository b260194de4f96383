// Cargo's features, where a change removes one that tests stood behind.
import type { ManifestChange } from '../language.ts';
import { parseToml, stringsIn, type Table, tableOf } from '../shared/project-files.ts';
import type { Source } from '../shared/syntax/source.ts';
import type { Splice } from '../shared/syntax/splice.ts';
import { around, field } from '../shared/syntax/syntax.ts';
import { wordsOf } from '../shared/syntax/tokens.ts';
import { itemAfter } from './syntax/items.ts';

/** An optional dependency is a feature too. */
export const featuresOf = (manifest: Table): string[] => [
  ...Object.keys(tableOf(manifest.features)),
  ...Object.entries(tableOf(manifest.dependencies)).flatMap(([name, wanted]) => (tableOf(wanted).optional ? name : [])),
];

function featuresThatAreOn(manifest: Table, command: string): Set<string> {
  if (command.includes('--all-features')) return new Set(featuresOf(manifest));
  const named = [...command.matchAll(/(?:--features|-F)[ =]("[^"]*"|'[^']*'|\S+)/g)].flatMap(([, list = '']) =>
    list.split(/[\s,"'/]/),
  );
  const on = new Set([...(command.includes('--no-default-features') ? [] : ['default']), ...named]);
  // The loop also visits the features that it adds.
  for (const feature of on)
    for (const implied of stringsIn(tableOf(manifest.features)[feature])) on.add(implied.replace(/\/.*/, ''));
  return on;
}

/** Gives each removed feature the value that it had on the base. In a `cfg`, `all()` is true and `any()` is false. */
export function followFeatures(old: Source, now: Source, { before, after, command }: ManifestChange): Splice[] {
  const [was, is] = [parseToml(before), parseToml(after)];
  if (!was || !is) return [];
  const removed = featuresOf(was).filter((feature) => !featuresOf(is).includes(feature));
  const on = featuresThatAreOn(was, command);
  return [...old.text.matchAll(/\bfeature\s*=\s*"([^"]+)"/g)].flatMap(({ 0: condition, 1: feature = '', index }) => {
    if (!removed.includes(feature)) return [];
    const text = on.has(feature) && !guardsRemovedItem(old, now, index) ? 'all()' : 'any()';
    return { start: index, end: index + condition.length, text };
  });
}

/** A test that went with its feature stays off. It might not compile, and would take the other tests down with it. */
function guardsRemovedItem(old: Source, now: Source, index: number): boolean {
  const attribute = around(old.root.descendantForIndex(index) ?? old.root, ['attribute_item']);
  if (!attribute || /\bnot\s*\(/.test(attribute.text)) return false;
  const item = itemAfter(attribute);
  if (!item) return false;
  const needed = wordsOf((field(item, 'name') ?? item).text);
  const words = new Set(wordsOf(now.text));
  return !needed.every((word) => words.has(word));
}

// The names and modules that a change renames or moves, and old tests brought up to date with that and nothing else.
import path from 'node:path';
import { isTestFile } from '../core/file-roles.ts';
import { resolverOf } from './imports.ts';
import type { Lab } from './lab.ts';
import { inlineTestItems } from './languages/declared-tests.ts';
import { FUNCTION_TYPES } from './languages/functions.ts';
import { ancestorsOf, type Node, type Source, sourceOf } from './languages/source.ts';
import { replacing, type Splice } from './languages/splice.ts';
import { essenceOf, tokensOf } from './languages/tokens.ts';

const IDENTIFIERS = ['', 'property_', 'shorthand_property_', 'type_', 'field_', 'package_']
  .map((kind) => `${kind}identifier`)
  .concat('shorthand_property_identifier_pattern');
const DECLARES = /_(declaration|declarator|definition|item|spec|signature|variant)$|^(class|package_clause)$/;
const TAKES_A_NAME = /(require|import|[mM]ock\w*|patch(\.object)?|spyOn|stub|method|[gs]etattr)$/;

/** What the changed source files declared before and no longer do, and the reverse. */
interface Turnover {
  /** By file. A file that is gone lost all of its names, and its own. */
  lost: Map<string, Set<string>>;
  gained: Set<string>;
}

export function turnoverOf(lab: Lab): Promise<Turnover> {
  return lab.once(turnoverOf, async () => {
    const turnover: Turnover = { lost: new Map(), gained: new Set() };
    for (const file of lab.changed.filter((name) => !isTestFile(name))) {
      const before = namesOf(await sourceOf(lab, lab.trees.onto, file));
      const after = namesOf(await sourceOf(lab, lab.trees.head, file));
      turnover.lost.set(file, new Set([...before].filter((name) => !after.has(name))));
      for (const name of after) if (!before.has(name)) turnover.gained.add(name);
    }
    return turnover;
  });
}

/** The names that a file offers to others, with that of its module. */
function namesOf(source: Source | null): Set<string> {
  if (!source) return new Set();
  const forTests = new Set(inlineTestItems(source).map(({ id }) => id));
  const isOffered = (node: Node): boolean => {
    const { parent } = node;
    if (!parent) return false;
    const isIn = (field: string): boolean => parent.childForFieldName(field)?.id === node.id;
    const declares =
      (DECLARES.test(parent.type) && (isIn('name') || parent.type === 'package_clause')) ||
      (parent.type === 'assignment' && isIn('left')) ||
      parent.type === 'export_specifier' ||
      (isIn('property') && /^(module\.)?exports\.\w+$/.test(parent.text));
    const isLocal = (outer: Node): boolean => FUNCTION_TYPES[source.family].includes(outer.type);
    return declares && !ancestorsOf(parent).some((outer) => isLocal(outer) || forTests.has(outer.id));
  };
  const { name, dir } = path.posix.parse(source.file);
  const module = /^(index|__init__|mod)$/.test(name) ? path.posix.basename(dir) : name;
  const offered = source.root.descendantsOfType(IDENTIFIERS).filter(isOffered);
  return new Set([module, ...offered.map(({ text }) => text)]);
}

/**
 * Pairs each name that the code lost with a name that it gained, by what stands in its place in the new text.
 * A wrong pair is harmless: the old expectations still have to hold.
 */
export async function renamesBetween(lab: Lab, old: Source, now: Source): Promise<Map<string, string>> {
  const { lost, gained } = await turnoverOf(lab);
  const gone = new Set([...lost.values()].flatMap((names) => [...names]));
  if (gone.size === 0) return new Map();
  const [before, after] = [contextsOf(old, gone), contextsOf(now, gained)];
  const renames = new Map<string, string>();
  for (const [name, places] of before) {
    const shared = (others: Set<string>): number => [...places].filter((place) => others.has(place)).length;
    const [best] = [...after].sort(([, a], [, b]) => shared(b) - shared(a));
    if (best && best[0] !== name && shared(best[1]) > 0) renames.set(name, best[0]);
  }
  return renames;
}

/** For each of these names, the runs of tokens that stand before and after it. */
function contextsOf({ root }: Source, names: ReadonlySet<string>): Map<string, Set<string>> {
  const tokens = tokensOf(root);
  const contexts = new Map<string, Set<string>>();
  for (const [at, token] of tokens.entries()) {
    if (!names.has(token)) continue;
    const places = contexts.get(token) ?? new Set();
    for (const reach of [1, 2, 3, 5]) {
      places.add(`_ ${tokens.slice(at + 1, at + 1 + reach)}`).add(`${tokens.slice(Math.max(0, at - reach), at)} _`);
    }
    contexts.set(token, places);
  }
  return contexts;
}

/** The edits that make an old test file follow the code, as its new version does. */
export async function following(lab: Lab, old: Source, now: Source): Promise<Splice[]> {
  const renames = await renamesBetween(lab, old, now);
  const imports = await followImports(lab, old, now, renames);
  const names = old.root.descendantsOfType(IDENTIFIERS).flatMap((node) => {
    const renamed = renames.get(node.text);
    // `map.get` stays where only `store.get` was renamed.
    const isMember = node.previousSibling?.text === '.';
    const stays = !renamed || (isMember && new RegExp(`${escaped(node.parent?.text ?? '')}\\b`).test(now.text));
    return stays ? [] : replacing(node, renamed);
  });
  return [...imports, ...names, ...(await followStrings(lab, old, now))];
}

const escaped = (text: string): string => text.replace(/[^\w\s]/g, '\\$&');

/** The names in `mock.patch("cart.total")` and its like, where they name something that is gone. */
async function followStrings(lab: Lab, old: Source, now: Source): Promise<Splice[]> {
  const { lost, gained } = await turnoverOf(lab);
  const named = ({ root }: Source): Node[] =>
    root
      .descendantsOfType('string')
      .filter((node) => TAKES_A_NAME.test(node.parent?.parent?.childForFieldName('function')?.text ?? ''));
  const partsOf = (node: Node): string[] => node.text.slice(1, -1).split(/[./]/);
  const isLost = (part: string): boolean => [...lost.values()].some((names) => names.has(part));
  const current = named(now);
  return named(old).flatMap((node) => {
    const parts = partsOf(node);
    if (current.some((other) => `${partsOf(other)}` === `${parts}`)) return [];
    const successor = current.find((other) => {
      const others = partsOf(other);
      const follows = (part: string, at: number): boolean =>
        part === others[at] || (isLost(part) && gained.has(others[at] ?? ''));
      return others.length === parts.length && parts.every(follows);
    });
    return successor ? replacing(node, successor.text) : [];
  });
}

/** An import of something that its module no longer has gives way to the new file's imports of changed code. */
async function followImports(lab: Lab, old: Source, now: Source, renames: Map<string, string>): Promise<Splice[]> {
  const { lost } = await turnoverOf(lab);
  const [before, after] = [await importsOf(lab, lab.trees.onto, old), await importsOf(lab, lab.trees.head, now)];
  const [present, used] = [await lab.repo.list(lab.trees.head), new Set(tokensOf(old.root))];
  const isDisplaced = ({ targets }: Import): boolean =>
    targets.some(
      (file) => lost.has(file) && (!present.has(file) || [...(lost.get(file) ?? [])].some((name) => used.has(name))),
    );
  const displaced = before.filter(isDisplaced);
  if (displaced.length === 0) return [];

  const hasMoved = path.posix.dirname(old.file) !== path.posix.dirname(now.file);
  const wordsOf = ({ node }: Import): string[] => tokensOf(node).filter((token) => /^\w/.test(token));
  const isUnchanged = (one: Import): boolean => before.some(({ node }) => essenceOf(node) === essenceOf(one.node));
  const fresh = after.filter((one) =>
    hasMoved ? true : !isUnchanged(one) && one.targets.some((file) => lost.has(file)),
  );
  const isSuperseded = (one: Import): boolean =>
    fresh.some(
      (other) =>
        `${other.targets}` === `${one.targets}` &&
        wordsOf(one).every((word) => wordsOf(other).includes(renames.get(word) ?? word)),
    );
  const isKept = (one: Import): boolean =>
    !hasMoved && after.some(({ node }) => essenceOf(node) === essenceOf(one.node));
  const dropped = before.filter((one) => !isKept(one) && (displaced.includes(one) || isSuperseded(one)));
  const text = fresh.map(({ node }) => node.text).join('\n');
  return fresh.length === 0 ? [] : dropped.map(({ node }, index) => replacing(node, index === 0 ? text : ''));
}

interface Import {
  node: Node;
  targets: string[];
}

/** A file's top-level imports of the project's own files. */
async function importsOf(lab: Lab, tree: string, { file, family, root }: Source): Promise<Import[]> {
  const resolve = await resolverOf(lab, tree);
  const statements =
    family === 'go'
      ? root.descendantsOfType('import_spec')
      : root.namedChildren.filter(
          ({ type, text }) =>
            /^(import_|use_declaration)/.test(type) || /^(const|let|var)\b[^=]*=\s*(require|await import)\(/.test(text),
        );
  return statements
    .map((node) => ({ node, targets: resolve(file, node.text) }))
    .filter(({ targets }) => targets.length > 0);
}

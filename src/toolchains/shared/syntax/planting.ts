// Adds tests that must fail to a file of tests: one for each kind of assertion that the file uses.
import { unique } from '../../../core/text.ts';
import type { DeclaredTest } from './declared-tests.ts';
import type { Source } from './source.ts';
import { inserting, spliced } from './splice.ts';

export interface Planting {
  text: string;
  /** The false assertion of each planted test, by the test's name. */
  assertions: Map<string, string>;
}

/** Arguments that make an assertion false, by its name. */
export type FalseArguments = readonly [name: RegExp, rest: string][];

export const restFor = (table: FalseArguments, name: string): string | undefined =>
  table.find(([is]) => is.test(name))?.[1];

export const calleesOf = ({ root }: Source): string[] =>
  root.descendantsOfType(['call', 'call_expression']).map((call) => call.childForFieldName('function')?.text ?? '');

/** Where and how tests are planted beside one host. */
export interface PlantingSite {
  /** The index in the file's text at which they are inserted. */
  at: number;
  /** The start of each planted test's name. */
  prefix: string;
  /** A false assertion of each kind that the file uses. */
  found: string[];
  /** A statement that fails, for a file that uses no known kind. */
  otherwise: string;
  /** The code of one test. */
  spell(name: string, assertion: string): string;
}

/**
 * `host` is a test that passes; the new ones go after it. `mark` keeps the names of several files apart.
 * With `isPlain`, there is one test, and it fails without any of the file's assertions.
 */
export function plant(host: DeclaredTest, mark: number, isPlain = false): Planting {
  const { at, prefix, found, otherwise, spell } = host.source.language.tests.plantingSite(host);
  const used = found.length > 0 && !isPlain ? unique(found) : [otherwise];
  const assertions = new Map(used.map((assertion, index) => [`${prefix}${mark}_${index}_`, assertion]));
  const tests = [...assertions].map(([name, assertion]) => `\n\n${spell(name, assertion)}`);
  return { text: spliced(host.source.text, [inserting(at, `${tests.join('')}\n`)]), assertions };
}

// What Loki must know of a language to mutate its changed lines. docs/reference/changed-lines.md explains the method.
// All mutants go into the code at once, each behind a switch. So the project is compiled once, and a switch that a test
// reaches also shows that its line ran.
import type { Node, Source } from './shared/syntax/source.ts';
import type { Splice } from './shared/syntax/splice.ts';

/**
 * A small wrong edit to `node`.
 * - `skip`: the statement does not run.
 * - `negate`: the condition gives the opposite answer.
 * - `stop`: the loop ends before its first round.
 * - `constant`: a constant of the same kind stands in for the value. The switch logs which one.
 * - `rethrow`: the handler lets its error through.
 * - `undo`: the expression is `text`, mostly as it was before the change. With `writtenAs` it is a function's body or a
 *   mark such as a decorator, and has no switch.
 */
export type Edit =
  | { kind: 'skip' | 'negate' | 'stop' | 'constant' | 'rethrow'; node: Node }
  | { kind: 'undo'; node: Node; text: string; writtenAs?: 'body' | 'mark' };

/** A statement, a condition, a branch of a conditional expression or an error handler. Some test must depend on it. */
export interface Statement {
  /** What is compared with the base. Blocks, functions and other statements inside it are not part of it. */
  node: Node;
  /** The edit for a statement that is new as a whole. Null for data, which is probed only where a change edits it. */
  edit: Edit | null;
  /** True if `edit` is also used when only a part changed, as the wording of an error message needs no test. */
  isIndivisible?: boolean;
}

/** Text to put around a range of a file. Where there is `rejectedLines`, every line must keep its number. */
export interface Wrap {
  start: number;
  end: number;
  before: string;
  after: string;
}

export interface MutationSupport {
  /** Whether a node and all within it needs no test: logging, or passing an error on. The language's `isInert` applies too. */
  isExempt(node: Node): boolean;
  /** It is asked for each named node that is not exempt. */
  statementAt(node: Node): Statement | null;
  /** Whether a part of a statement is an expression that another could stand in for. */
  isValue(node: Node): boolean;
  /** The parts by which a node is compared with the base, if some of its children cannot change what it does. */
  comparedParts?(node: Node): Node[] | null;
  /** The code that makes the edit while switch `id` is on. Null if this edit cannot be made at run time. */
  switchFor(edit: Edit, id: number, source: Source): Wrap | null;
  /** For an edit that has no switch: texts to write in its node's place, the most telling first. Each costs a build. */
  replacementsFor?(edit: Edit): string[];
  /** What a file with switches needs besides them. `folder` is where the switches are set, and where they log. */
  prelude(source: Source, folder: string): Splice[];
  /** New files that the switches of these sources need, by their paths from the repository's root. */
  runtimeFiles?(sources: readonly Source[], folder: string): Map<string, string>;
  /** What a test file needs so that its runner tries the mutants without starting again. */
  testHooks?(source: Source, folder: string): Splice[];
  /** A Node script that tries the mutants after the tests have run, for runners that cannot do so themselves. */
  trialScript?: string;
  /** The places that a compiler's output rejects. A file may be named by the end of its path. */
  rejectedLines?(output: string): { file: string; line: number }[];
}

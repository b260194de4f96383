// Decorators, annotations and Java's `case` labels change what old code does, and no switch can stand in them.
// Here they are called marks. The edit for one is written into the file.
import type { Edit } from '../../mutation.ts';
import { groupBy, takeFirst } from '../lists.ts';
import { ancestorsOf, type Node } from '../syntax/source.ts';
import { around, FUNCTIONS, field, partsOf } from '../syntax/syntax.ts';
import { normalizedText, tokensOf, wordsOf } from '../syntax/tokens.ts';
import type { Versions } from './changed-statements.ts';

const DECORATORS = ['decorator', 'annotation', 'marker_annotation'];
/** These speak to a compiler, a type checker or a reader. */
const WITHOUT_EFFECT =
  /^(override|overload|final|abstract\w*|deprecated|wraps|no_type_check|dataclass_transform|suppress\w*|safevarargs|functionalinterface|null(able|marked)|no[nt]null|checkreturnvalue|canignorereturnvalue|visiblefortesting|generated|serial)$/i;

/**
 * The marks that the change added to code of the base, or edited there. The marks of new code are left alone, as new
 * fields and constants are. `renamed` is as for `changedStatements`.
 */
export function changedMarks({ old, now }: Versions, renamed: ReadonlySet<string>): { mark: Node; edit: Edit }[] {
  if (!old || !now) return [];
  const wordsIn = (mark: Node): string => `${tokensOf(mark).map((word) => (renamed.has(word) ? '_' : word))}`;
  const before = groupBy(marksIn(old.root), placeOfMark);
  return [...groupBy(marksIn(now.root), placeOfMark)].flatMap(([place, marks]) => {
    const lost = [...(before.get(place) ?? [])];
    const changed = marks.filter((mark) => !takeFirst(lost, (one) => wordsIn(one) === wordsIn(mark)));
    const isOld = (mark: Node): boolean =>
      before.has(place) || (!isLabel(mark) && hasPlace(old.root, decoratedBy(mark).type, place));
    return changed.filter(isOld).flatMap((mark) => {
      const was = takeFirst(lost, (one) => nameOf(one) === nameOf(mark));
      const edit: Edit | null = was ? { kind: 'undo', node: mark, text: was.text, writtenAs: 'mark' } : removing(mark);
      return edit ? { mark, edit } : [];
    });
  });
}

const isLabel = ({ type }: Node): boolean => type === 'switch_label';

const marksIn = (root: Node): Node[] =>
  root
    .descendantsOfType([...DECORATORS, 'switch_label'])
    .filter((mark) => !WITHOUT_EFFECT.test(nameOf(mark)) && !around(mark, DECORATORS));

/** `route` for `@app.route("/")`. Any label may take the place of any other. */
const nameOf = (mark: Node): string => (isLabel(mark) ? '' : (wordsOf(mark.text.split('(')[0] ?? '').at(-1) ?? ''));

/** What a mark stands on, in words that are the same in both versions. */
function placeOfMark(mark: Node): string {
  if (!isLabel(mark)) return placeOf(decoratedBy(mark));
  return `${placeOf(around(mark, FUNCTIONS) ?? mark)} ${statementsUnder(mark).map(normalizedText)}`;
}

function placeOf(definition: Node): string {
  const ownName = (node: Node): Node | null =>
    ['name', 'property', 'pattern'].map((name) => field(field(node, 'declarator') ?? node, name)).find(Boolean) ?? null;
  return [definition, ...ancestorsOf(definition)].flatMap((node) => ownName(node)?.text ?? []).join(' in ');
}

const hasPlace = (root: Node, type: string, place: string): boolean =>
  root.descendantsOfType(type).some((one) => placeOf(one) === place);

function decoratedBy(mark: Node): Node {
  const holder = (mark.parent?.type === 'modifiers' ? mark.parent.parent : mark.parent) ?? mark;
  // TypeScript's grammar puts a method's decorators beside it.
  const isMethod = ({ type, startIndex }: Node): boolean => startIndex > mark.startIndex && type !== 'decorator';
  const method = holder.type === 'class_body' ? partsOf(holder).find(isMethod) : null;
  return method ?? field(holder, 'definition') ?? field(holder, 'declaration') ?? holder;
}

/** A label without statements of its own falls through to the next one's. */
function statementsUnder(label: Node): Node[] {
  for (let arm = label.parent; arm; arm = arm.nextNamedSibling) {
    const statements = partsOf(arm).filter((part) => !isLabel(part));
    if (statements.length > 0) return statements;
  }
  return [];
}

/** A label goes with its colon. One before an arrow has statements of its own, and those are probed. */
function removing(mark: Node): Edit | null {
  if (!isLabel(mark)) return { kind: 'undo', node: mark, text: '', writtenAs: 'mark' };
  const { parent: arm, nextSibling: colon } = mark;
  if (!arm || colon?.type !== ':') return null;
  const text = arm.text.slice(0, mark.startIndex - arm.startIndex) + arm.text.slice(colon.endIndex - arm.startIndex);
  return { kind: 'undo', node: arm, text: text.trim(), writtenAs: 'mark' };
}

// The lines of one file's diff, unified or side by side.
import { Fragment, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { count } from '../../src/core/text.ts';
import type { ChangedFile } from '../../src/report/dashboard/changes.ts';
import { roving } from '../parts/boxes.tsx';
import { Mark } from '../parts/state.tsx';
import { isAt, nameOf, type Place, useComments } from './comments.ts';
import { useHighlights } from './highlight.ts';
import { CommentBox, FindingRemark, SurvivorRemark } from './remarks.tsx';
import { type Gap, type Line, linesOf, piecesOf, sidesOf, withGaps } from './rows.ts';

export const PROBE_RESULTS = {
  noticed: 'A test notices a wrong edit',
  unnoticed: 'No test notices',
  unprobed: 'Not probed',
};

const KINDS = { '+': 'added', '-': 'removed', ' ': '' };
/** How many more rows each press shows. */
const PAGE = 1000;
const MAX_UNFOLDED = 100;

export interface TableProps {
  run: string;
  file: ChangedFile;
  isSplit: boolean;
  takesComments: boolean;
}

function probeResults({ probes }: ChangedFile): Map<number, keyof typeof PROBE_RESULTS> {
  const { noticed = [], unprobed = [], unnoticed = [] } = probes ?? {};
  return new Map([
    ...noticed.map((line) => [line, 'noticed'] as const),
    ...unprobed.map((line) => [line, 'unprobed'] as const),
    ...unnoticed.map(({ line }) => [line, 'unnoticed'] as const),
  ]);
}

/** Unfolds a short gap whole, and a long one from both ends. */
const nearEnds = ({ hidden }: Gap): Line[] =>
  hidden.length <= MAX_UNFOLDED ? hidden : [...hidden.slice(0, MAX_UNFOLDED / 2), ...hidden.slice(-MAX_UNFOLDED / 2)];

export function DiffTable({ diff, ...props }: TableProps & { diff: string[] }): VNode {
  const { run, file, isSplit, takesComments } = props;
  const lines = useMemo(() => linesOf(diff), [diff]);
  const highlights = useHighlights(file.path, lines);
  const [unfolded, setUnfolded] = useState<ReadonlySet<Line>>(new Set());
  const [most, setMost] = useState(PAGE);
  const comments = useComments(run);
  const commented = takesComments ? comments.all.filter(({ path }) => path === file.path) : [];
  const probed = probeResults(file);

  const placeOf = ({ sign, old, now, text }: Line): Place =>
    sign === '-'
      ? { path: file.path, side: 'old', line: old, code: text }
      : { path: file.path, side: 'now', line: now, code: text };
  const findingsAt = ({ sign, now }: Line): ChangedFile['findings'] =>
    file.findings.filter(({ line, isStale }) => sign !== '-' && line === now && !isStale);
  const isCommented = (line: Line): boolean => commented.some((comment) => isAt(comment, placeOf(line)));
  const isWanted = (line: Line): boolean =>
    unfolded.has(line) || probed.get(line.now) === 'unnoticed' || findingsAt(line).length > 0 || isCommented(line);

  function comment(line: Line, event: MouseEvent): void {
    if (!isCommented(line)) comments.write(placeOf(line), '');
    const row = (event.currentTarget as HTMLElement).closest('tr');
    const label = CSS.escape(`Comment on ${nameOf(placeOf(line))}`);
    requestAnimationFrame(() =>
      row?.nextElementSibling?.querySelector<HTMLElement>(`[aria-label="${label}"]`)?.focus(),
    );
  }

  function numberCell(line: Line | undefined, side: 'old' | 'now', isFirst: boolean): VNode {
    if (!line || line.sign === (side === 'old' ? '+' : '-'))
      return <td class={`number ${line ? KINDS[line.sign] : 'none'}`} />;
    const isButton = takesComments && placeOf(line).side === side;
    return (
      <td class={`number ${KINDS[line.sign]}`}>
        {isButton ? (
          <button
            type="button"
            aria-label={`Add a comment to ${nameOf(placeOf(line))}`}
            onClick={(event) => comment(line, event)}
            {...roving(isFirst)}
          >
            {line[side]}
          </button>
        ) : (
          line[side]
        )}
      </td>
    );
  }

  function codeCell(line: Line | undefined, isNew: boolean): VNode {
    if (!line) return <td class="code none" />;
    const result = isNew && line.sign !== '-' ? probed.get(line.now) : undefined;
    return (
      <td class={`code ${KINDS[line.sign]}`}>
        <span class="sign">
          {line.sign}
          {result && <Mark state={result} label={PROBE_RESULTS[result]} />}
        </span>
        <code>
          {piecesOf(line, highlights?.get(line)).map(([text, classes, isEdited], at) =>
            classes || isEdited ? (
              <span key={at} class={isEdited ? `${classes} edited` : classes}>
                {text}
              </span>
            ) : (
              text
            ),
          )}
          {line.isUnended && line.sign !== ' ' && <span class="unended">No line break at the end</span>}
        </code>
      </td>
    );
  }

  function remarksOn(line: Line): VNode[] {
    const survivor = line.sign === '-' ? undefined : file.probes?.unnoticed.find((each) => each.line === line.now);
    return [
      ...(survivor ? [<SurvivorRemark key="survivor" why={survivor.why} />] : []),
      ...findingsAt(line).map((finding) => <FindingRemark key={finding.id} finding={finding} />),
      ...(isCommented(line) ? [<CommentBox key={line.sign} run={run} place={placeOf(line)} />] : []),
    ];
  }

  const columns = isSplit ? 4 : 3;
  const wideRow = (kind: string, content: VNode | VNode[]): VNode => (
    <tr class={kind}>
      <td colSpan={columns}>{content}</td>
    </tr>
  );
  const moreRow = (label: string, show: () => void): VNode =>
    wideRow(
      'gap',
      <button type="button" onClick={show}>
        {label}
      </button>,
    );

  function lineRows(line: Line, isFirst: boolean): VNode | null {
    const sides = isSplit ? sidesOf(line) : [line, line];
    if (!sides) return null;
    const [left, right] = sides;
    const remarks = [...new Set(sides)].flatMap((side) => (side ? remarksOn(side) : []));
    return (
      <>
        <tr>
          {numberCell(left, 'old', isFirst)}
          {isSplit && codeCell(left, false)}
          {numberCell(right, 'now', isFirst)}
          {codeCell(right, true)}
        </tr>
        {remarks.length > 0 && wideRow('remarks', remarks)}
      </>
    );
  }

  function draw(): VNode {
    const rows = withGaps(lines, isWanted);
    const first = rows.find((row) => !('hidden' in row));
    const unplaced = file.findings.filter(
      (finding) => finding.isStale || !finding.line || finding.line > (lines.at(-1)?.now ?? 0),
    );
    const unfold = (gap: Gap): VNode =>
      moreRow(
        `Show ${gap.hidden.length > MAX_UNFOLDED ? `more of ${gap.hidden.length} unchanged lines` : count(gap.hidden.length, 'unchanged line')}`,
        () => setUnfolded(new Set([...unfolded, ...nearEnds(gap)])),
      );
    return (
      <table class="diff" aria-label={`The diff of ${file.path}`} data-roving-group>
        <colgroup>
          <col class="numbers" />
          {isSplit && <col />}
          <col class="numbers" />
          <col />
        </colgroup>
        <tbody>
          {unplaced.length > 0 &&
            wideRow(
              'remarks',
              unplaced.map((finding) => <FindingRemark key={finding.id} finding={finding} isApart />),
            )}
          {rows.slice(0, most).map((row) => {
            const { old, now } = 'hidden' in row ? (row.hidden[0] as Line) : row;
            return (
              <Fragment key={`${old}/${now}`}>{'hidden' in row ? unfold(row) : lineRows(row, row === first)}</Fragment>
            );
          })}
          {rows.length > most &&
            moreRow(`Show more of the other ${rows.length - most} lines`, () => setMost(most + PAGE))}
        </tbody>
      </table>
    );
  }
  // Typing in a comment changes neither the rows nor where the comments are, so it draws nothing here.
  const known = JSON.stringify([file, commented.map(({ text: _, ...place }) => place)]);
  return useMemo(draw, [lines, highlights, unfolded, most, isSplit, known]);
}

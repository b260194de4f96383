import { clip } from '../text.ts';

const LINE =
  /^[^\p{L}\p{N}]{0,8}(?:\d+[.)]\s+\W{0,3})?(?:(?:STATUS|RESULT|VERIFICATION|Status|Result)\W{1,4})?(PASSED|INFO|WARNING|BLOCKER)\b/u;

/** Other signs of failure. A test runner prints PASSED beside FAILED, and a checker may crash after an INFO line. */
const FAILURE = /^(\W{0,8}(FAILED|ERROR)\b|Traceback \(most recent|panic: |\w*(Error|Exception)\b.*:)/;

/** Blank, or a package manager's banner. */
const SAYS_NOTHING = /^\s*$|^[>$] /;
const FROM_LOGGER = /^INFO:[\w.]+:/;

const KEPT_LINES = 20;

/** Counts the lines of a checker's output as they come. */
export class Tally {
  readonly counts = { PASSED: 0, INFO: 0, WARNING: 0, BLOCKER: 0 };
  private readonly kept = { WARNING: [] as string[], BLOCKER: [] as string[] };
  private readonly failures: string[] = [];
  private saysMore = false;

  add(line: string): void {
    const [lead = '', word] = LINE.exec(line) ?? [];
    this.saysMore ||= word ? FROM_LOGGER.test(line) : !SAYS_NOTHING.test(line);
    // A count of none, such as "BLOCKER: 0", is no finding.
    if (word && !/^\W*(0|none)\W*$/i.test(line.slice(lead.length))) this.count(word as keyof Tally['counts'], line);
    else if (FAILURE.test(line) && this.failures.length < KEPT_LINES) this.failures.push(line);
  }

  /** If the checker exited with an error, the lines that match `FAILURE` count as blockers too. */
  finish(exitCode: number | null): void {
    if (this.hasLines && exitCode !== 0) for (const line of this.failures) this.count('BLOCKER', line);
  }

  get hasLines(): boolean {
    return Object.values(this.counts).some(Boolean);
  }

  /** Whether the checker printed PASSED or INFO lines, and nothing else. */
  get isAllClear(): boolean {
    return this.hasLines && this.weight === 0 && !this.saysMore;
  }

  get problems(): string[] {
    return [...this.kept.BLOCKER, ...this.kept.WARNING];
  }

  /** One blocker outweighs all warnings. With the same number of blockers, fewer warnings count as progress. */
  get weight(): number {
    return this.counts.BLOCKER * 1_000_000 + Math.min(999_999, this.counts.WARNING);
  }

  private count(word: keyof Tally['counts'], line: string): void {
    this.counts[word]++;
    const kept = word === 'WARNING' || word === 'BLOCKER' ? this.kept[word] : null;
    if (kept && kept.length < KEPT_LINES) kept.push(clip(line.trim(), 400));
  }
}

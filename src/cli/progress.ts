import { createLogUpdate } from 'log-update';
import type { Entry } from '../core/events.ts';
import type { RunState } from '../core/state.ts';
import { logLine } from '../report/log.ts';
import { plain } from '../report/plain.ts';
import { statusOf } from '../report/status.ts';
import { liveFrame } from '../report/status-text.ts';
import { isTerminal, styleFor } from './output.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;

/** Shows a run as it goes: a line for each thing that happens and, in a terminal, a live view below them. */
export class Progress {
  private readonly style;
  private readonly live;
  private readonly timer;
  private state: RunState | undefined;

  constructor(private readonly stream: NodeJS.WriteStream) {
    this.style = styleFor(stream);
    this.live = isTerminal(stream) ? createLogUpdate(stream, { showCursor: true }) : null;
    this.timer = this.live && setInterval(() => this.draw(), FRAME_MS);
  }

  onEvent(entry: Entry, state: RunState): void {
    this.state = state;
    const { text, tone } = logLine(entry, state);
    // The live view shows which attempts are running.
    if (tone === 'detail' || (this.live && entry.type === 'attempt.started')) return;
    const marks = { news: this.style.dim('·'), good: this.style.green('✓'), bad: this.style.red('✗') };
    this.print(this.stream, `${marks[tone]} ${text}`);
  }

  inform(text: string): void {
    if (text) this.print(this.stream, plain(text));
  }

  warn(text: string): void {
    this.print(process.stderr, `${styleFor(process.stderr).yellow('!')} ${plain(text)}`);
  }

  end(): void {
    if (this.timer) clearInterval(this.timer);
    this.live?.clear();
    if (this.state) this.stream.write('\n');
  }

  private print(stream: NodeJS.WriteStream, line: string): void {
    this.live?.clear();
    stream.write(`${line}\n`);
    this.draw();
  }

  private draw(): void {
    if (!this.live || !this.state) return;
    const now = Date.now();
    const status = statusOf(this.state, { isLive: true, isLatest: true, receipt: null, now });
    const phases = this.state.charter.playbook.phases.map(({ name }) => plain(name));
    const spinner = SPINNER.charAt(Math.floor(now / FRAME_MS) % SPINNER.length);
    // Half of the screen, as a long title takes two rows.
    this.live(liveFrame(status, phases, (this.stream.rows || 24) >> 1, spinner, this.style));
  }
}

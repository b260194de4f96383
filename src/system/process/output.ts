import fs from 'node:fs';
import path from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { hasCode } from '../errors.ts';

/** Keeps the end of a stream of any length. */
export class Tail {
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly max: number) {}

  add(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < 2 * this.max) return;
    this.chunks = [Buffer.concat(this.chunks).subarray(-this.max)];
    this.size = this.max;
  }

  get text(): string {
    return Buffer.concat(this.chunks).subarray(-this.max).toString();
  }
}

const MAX_LINE_LENGTH = 16 * 1024 * 1024;

/** Splits a stream into lines. A line too long to be an event is cut, so that it cannot fill the memory. */
export class Lines {
  private pending: Buffer[] = [];
  private size = 0;

  constructor(private readonly onLine: (line: string) => void) {}

  add(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(10); end !== -1; start = end + 1, end = chunk.indexOf(10, start)) {
      this.keep(chunk.subarray(start, end));
      this.flush();
    }
    this.keep(chunk.subarray(start));
  }

  flush(): void {
    if (this.size > 0) this.onLine(Buffer.concat(this.pending).toString());
    this.pending = [];
    this.size = 0;
  }

  private keep(part: Buffer): void {
    if (this.size >= MAX_LINE_LENGTH) return;
    this.pending.push(part);
    this.size += part.length;
  }
}

const MAX_HELD_LENGTH = 1024 * 1024;
/** Longer than any secret, a private key included. */
const MARGIN = 16 * 1024;

/** Masks one stream. A secret may be split across chunks, so it holds back an unfinished line or private key. */
export class Masked {
  private readonly decoder = new StringDecoder();
  private held = '';

  constructor(
    private readonly mask: (text: string) => string,
    private readonly sink: Pick<Log, 'add'>,
  ) {}

  add(chunk: Buffer): void {
    this.held += this.decoder.write(chunk);
    if (chunk.includes(10)) this.pass(this.endOfWholeLines());
    if (this.held.length < MAX_HELD_LENGTH) return;
    const masked = this.mask(this.held);
    this.sink.add(Buffer.from(masked.slice(0, -MARGIN)));
    this.held = masked.slice(-MARGIN);
  }

  flush(): void {
    this.held += this.decoder.end();
    this.pass(this.held.length);
  }

  private endOfWholeLines(): number {
    const end = this.held.lastIndexOf('\n') + 1;
    const key = this.held.lastIndexOf('-----BEGIN ', end);
    const isOpen = key >= 0 && end - key < MARGIN && !this.held.slice(key, end).includes('-----END ');
    return isOpen ? this.held.lastIndexOf('\n', key) + 1 : end;
  }

  private pass(length: number): void {
    if (length > 0) this.sink.add(Buffer.from(this.mask(this.held.slice(0, length))));
    this.held = this.held.slice(length);
  }
}

const MAX_LOG_BYTES = 20 * 1024 * 1024;

/** A log file that cannot fill the disk. */
export class Log {
  private readonly descriptor: number;
  private size = 0;

  constructor(file: string) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    this.descriptor = fs.openSync(file, 'w');
  }

  add(chunk: Buffer): void {
    if (this.size >= MAX_LOG_BYTES) return;
    this.size += chunk.length;
    try {
      fs.writeFileSync(this.descriptor, chunk);
      if (this.size >= MAX_LOG_BYTES) fs.writeFileSync(this.descriptor, '\n[The log is cut here, at 20 MB.]\n');
    } catch (error) {
      // On a full disk, stop logging and keep the reply. The next essential write will report the error.
      if (!hasCode(error, 'ENOSPC', 'EDQUOT')) throw error;
      this.size = MAX_LOG_BYTES;
    }
  }

  close(): void {
    fs.closeSync(this.descriptor);
  }
}

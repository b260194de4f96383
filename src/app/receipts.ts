import fs from 'node:fs';
import { LokiError } from '../core/errors.ts';
import type { RunState } from '../core/state.ts';
import { toJson } from '../report/plain.ts';
import { RECEIPT_FORMAT, type Receipt, receiptOf } from '../report/receipt.ts';
import { parseJson, replaceFile } from '../system/files.ts';
import { type RunPlaces, runPlaces } from '../system/places.ts';
import { findRun, readRun, rootOf, runIds } from './runs.ts';

export function writeReceipt(places: RunPlaces, state: RunState): void {
  replaceFile(places.receipt, `${toJson(receiptOf(state))}\n`);
}

export function readReceipt(file: string): Receipt {
  const receipt = Object(parseJson(fs.readFileSync(file, 'utf8'))) as Partial<Receipt>;
  if (Number(receipt.format) > RECEIPT_FORMAT)
    throw new LokiError(`${file} has format ${receipt.format}, from a later Loki.`, 'Upgrade Loki.');
  if (!receipt.headline || ![receipt.facts, receipt.requirements, receipt.gaps].every(Array.isArray)) {
    throw new LokiError(`${file} is not a whole receipt.`, '`loki resume RUN` writes it again from the journal.');
  }
  return receipt as Receipt;
}

/** A run's receipt is taken from its journal, whose chain is checked, and not from the file that anyone can edit. */
export function showReceipt(cwd: string, wanted?: string): Receipt {
  const { state, status } = readRun(findRun(cwd, wanted, 'any'));
  if (state.verdict) return receiptOf(state);
  throw new LokiError(
    `Run ${status.run} has no receipt yet. ${status.why.join(' ')}`,
    status.next ? `Next: ${status.next}` : 'Start a new run.',
  );
}

export interface Listed extends Pick<Receipt, 'run' | 'title' | 'headline' | 'createdAt'> {
  receipt: string;
}

/** Newest first. One unreadable receipt does not hide the others. */
export function listReceipts(cwd: string): { receipts: Listed[]; unreadable: string[] } {
  const root = rootOf(cwd);
  const [receipts, unreadable]: [Listed[], string[]] = [[], []];
  for (const file of runIds(root)
    .map((id) => runPlaces(root, id).receipt)
    .filter((place) => fs.existsSync(place))
    .reverse()) {
    try {
      const { run, title, headline, createdAt } = readReceipt(file);
      receipts.push({ run, title, headline, createdAt, receipt: file });
    } catch (error) {
      if (!(error instanceof LokiError)) throw error;
      unreadable.push(error.message);
    }
  }
  return { receipts, unreadable };
}

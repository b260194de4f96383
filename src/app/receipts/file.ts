import type { KeyObject } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { describeIssues } from '../../core/config/schema.ts';
import { LokiError } from '../../core/errors.ts';
import { listSome, unique } from '../../core/text.ts';
import { RECEIPT_FORMAT, type Receipt, receiptSchema } from '../../report/receipt/schema.ts';
import { SystemError } from '../../system/errors.ts';
import { isFolder, parseJson } from '../../system/files.ts';
import { type Envelope, openEnvelope, signEnvelope } from '../../system/signing/dsse.ts';
import { decodeText } from '../../system/text-file.ts';

const PAYLOAD_TYPE = 'application/vnd.in-toto+json';
const MAX_MEGABYTES = 64;
const GIVE_A_RECEIPT =
  "Give a run's receipt.json; `loki receipt list` shows them, and `loki resume RUN` writes one again.";

/** The path of a receipt's signature file, or of its Markdown or HTML page. */
export const besideReceipt = (file: string, extension: 'dsse.json' | 'md' | 'html'): string =>
  `${file.replace(/\.json$/i, '')}.${extension}`;

/** Finds the receipt's JSON, given that file, its signature file or its folder. */
export function locateReceipt(cwd: string, given: string): string {
  const place = path.resolve(cwd, given);
  const file = isFolder(place) ? path.join(place, 'receipt.json') : place.replace(/\.dsse\.json$/, '.json');
  if (fs.existsSync(file)) return file;
  throw new LokiError(`There is no file ${file}.`, GIVE_A_RECEIPT);
}

function statementOf(predicate: unknown): object {
  const { branch, head, diffSha256 } = Object(predicate) as Partial<Receipt>;
  return {
    _type: 'https://in-toto.io/Statement/v1',
    subject: [
      { name: branch, digest: { gitCommit: head } },
      { name: 'diff', digest: { sha256: diffSha256 } },
    ],
    predicateType: 'urn:loki-orchestrator:receipt',
    predicate,
  };
}

export const signReceipt = (receipt: Receipt, key: KeyObject): Envelope =>
  signEnvelope(PAYLOAD_TYPE, Buffer.from(JSON.stringify(statementOf(receipt))), key);

export type Opened = { receipt: Receipt; signer: string } | { problem: string; signer: string | null };

/**
 * Reads a receipt and checks its signature. Returns the receipt, or why the check failed. Throws if the file is not a
 * receipt.
 */
export function openReceipt(file: string): Opened {
  const json = readJson(file);
  const envelopeFile = besideReceipt(file, 'dsse.json');
  const name = path.basename(file);
  const envelopeName = path.basename(envelopeFile);
  if (!fs.existsSync(envelopeFile)) {
    validate(json, file);
    return { problem: `It has no signature: ${envelopeName} is not beside it.`, signer: null };
  }
  const opened = openEnvelope(readJson(envelopeFile), PAYLOAD_TYPE);
  if (!opened) return { problem: `${envelopeName} was edited or damaged: its signature does not hold.`, signer: null };

  const { signer, payload } = opened;
  const statement = parseStrictly(payload.toString());
  const { predicate } = Object(statement) as { predicate?: unknown };
  if (json === undefined) return { problem: `${name} was edited: it is not JSON, or it repeats a key.`, signer };
  if (!isDeepStrictEqual(json, predicate)) {
    const fields = listSome(differingFields(json, predicate)) || 'its shape';
    return { problem: `${name} was edited, or the signature is another receipt's. It differs in ${fields}.`, signer };
  }
  const receipt = validate(json, file);
  if (isDeepStrictEqual(statement, statementOf(json))) return { receipt, signer };
  return { problem: `${envelopeName} signs a statement about something other than this receipt's commit.`, signer };
}

function differingFields(one: unknown, other: unknown): string[] {
  const fieldsOf = (value: unknown): Map<string, unknown> =>
    new Map(typeof value === 'object' && value !== null ? Object.entries(value) : []);
  const left = fieldsOf(one);
  const right = fieldsOf(other);
  return unique([...right.keys(), ...left.keys()]).filter((key) => !isDeepStrictEqual(left.get(key), right.get(key)));
}

function validate(json: unknown, file: string): Receipt {
  const { format } = Object(json) as { format?: unknown };
  if (typeof format === 'number' && format > RECEIPT_FORMAT)
    throw new LokiError(`${file} has format ${format}, from a later Loki.`, 'Upgrade Loki.');
  const parsed = receiptSchema.safeParse(json);
  if (parsed.success) return parsed.data;
  const why =
    json === undefined
      ? 'it is not JSON, or it repeats a key'
      : format === undefined
        ? 'it names no format'
        : describeIssues(parsed.error);
  throw new LokiError(`${file} is not a whole receipt: ${why}.`, GIVE_A_RECEIPT);
}

/** Undefined for a file that is not JSON. */
function readJson(file: string): unknown {
  const stat = fs.statSync(file);
  if (!stat.isFile() || stat.size > MAX_MEGABYTES << 20)
    throw new LokiError(`${file} is not an ordinary file of at most ${MAX_MEGABYTES} MB.`, GIVE_A_RECEIPT);
  try {
    return parseStrictly(decodeText(fs.readFileSync(file), file));
  } catch (error) {
    if (error instanceof SystemError) return undefined;
    throw error;
  }
}

/**
 * Parses JSON, and returns undefined if a key is repeated. JSON.parse keeps the last value, while a person or another
 * parser may read the first.
 */
function parseStrictly(text: string): unknown {
  const json = parseJson(text);
  const quotes = (source: string): number => source.replace(/\\./g, '').split('"').length;
  return json !== undefined && quotes(text) === quotes(JSON.stringify(json)) ? json : undefined;
}

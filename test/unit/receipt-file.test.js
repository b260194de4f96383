import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { dsse } from '@sigstore/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openReceipt, signReceipt } from '../../src/app/receipts/file.ts';
import { preAuthEncoding, signEnvelope } from '../../src/system/signing/dsse.ts';
import { tempFolder } from '../support/project.js';
import { receiptSaying } from '../support/receipt.js';

const newKey = () => generateKeyPairSync('ed25519').privateKey;
const KEY = newKey();
const RECEIPT = receiptSaying('naïve "text" \\');
const ENVELOPE = signReceipt(RECEIPT, KEY);
const pretty = (json) => JSON.stringify(json, null, 2);

/** Returns a function that stores a receipt's text and its envelope's (null for none), and opens them. */
function opener() {
  const folder = tempFolder();
  return (receipt, envelope = pretty(ENVELOPE)) => {
    const [file, signature] = ['r.json', 'r.dsse.json'].map((name) => path.join(folder, name));
    fs.writeFileSync(file, receipt);
    if (envelope === null) fs.rmSync(signature, { force: true });
    else fs.writeFileSync(signature, envelope);
    return openReceipt(file);
  };
}

test("the signed bytes are those of Sigstore's DSSE", () => {
  const agrees = (type, text) =>
    preAuthEncoding(type, Buffer.from(text)).equals(dsse.preAuthEncoding(type, Buffer.from(text)));
  fc.assert(fc.property(fc.string(), fc.string({ unit: 'grapheme' }), agrees), { seed: 1 });
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['no white space', (text) => JSON.stringify(JSON.parse(text))],
  ['another order of keys', (text) => pretty(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()))],
  ['escapes', (text) => text.replaceAll('ï', '\\u00ef').replaceAll(' \\"', ' \\u0022')],
  ['a byte-order mark', (text) => `\uFEFF${text}`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('saving with %s is no edit', (_, save) => {
  const opened = opener()(save(pretty(RECEIPT)), save(pretty(ENVELOPE)));
  expect(opened).toEqual({ receipt: RECEIPT, signer: ENVELOPE.signatures[0].keyid });
});

test('changing any character of either file is noticed', () => {
  const open = opener();
  const texts = [JSON.stringify(RECEIPT), JSON.stringify(ENVELOPE)];
  const flip = (text, at) => text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1);
  // Counted from the end, as the envelope's short fields come last.
  const isNoticed = (which, back) =>
    'problem' in open(...texts.with(which, flip(texts[which], texts[which].length - 1 - (back % texts[which].length))));
  fc.assert(fc.property(fc.nat(1), fc.oneof(fc.nat(300), fc.nat()), isNoticed), { seed: 1, numRuns: 600 });
});

const statement = JSON.parse(Buffer.from(ENVELOPE.payload, 'base64'));
const signed = (type, json) => pretty(signEnvelope(type, Buffer.from(JSON.stringify(json)), KEY));
const strangers = signReceipt(RECEIPT, newKey()).signatures[0];

test.each([
  ['a new field', pretty({ ...RECEIPT, approved: true }), undefined, 'differs in approved'],
  ['a later format', pretty({ ...RECEIPT, format: 2 }), undefined, 'differs in format'],
  ['a repeated key', pretty(RECEIPT).replace('{', '{"headline": "VERIFIED",'), undefined, 'repeats a key'],
  ['a lost end', pretty(RECEIPT).slice(0, 500), undefined, 'not JSON'],
  ['no signature file', pretty(RECEIPT), null, 'r.dsse.json is not beside it'],
  ['no signature', pretty(RECEIPT), pretty({ ...ENVELOPE, signatures: [] }), 'does not hold'],
  [
    "another receipt's signature",
    pretty(RECEIPT),
    pretty(signReceipt({ ...RECEIPT, run: 'x' }, KEY)),
    'differs in run',
  ],
  [
    "a stranger's signature under a known name",
    pretty(RECEIPT),
    pretty({ ...ENVELOPE, signatures: [{ ...strangers, keyid: ENVELOPE.signatures[0].keyid }] }),
    'does not hold',
  ],
  ['another type of payload', pretty(RECEIPT), signed('text/plain', statement), 'does not hold'],
  ['another subject', pretty(RECEIPT), signed(ENVELOPE.payloadType, { ...statement, subject: [] }), 'something other'],
])('a receipt with %s fails', (_, receipt, envelope, problem) => {
  expect(opener()(receipt, envelope).problem).toContain(problem);
});

test.each([
  [{ head: '--output=x' }, 'head: expected the whole id of a commit'],
  [{ facts: [null] }, 'facts.0'],
  [{ format: 2 }, 'from a later Loki'],
])('a signature does not excuse %j', (change, message) => {
  const receipt = { ...RECEIPT, ...change };
  expect(() => opener()(pretty(receipt), pretty(signReceipt(receipt, KEY)))).toThrow(message);
});

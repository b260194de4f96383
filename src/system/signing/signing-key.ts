import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { hasCode, SystemError } from '../errors.ts';
import { randomId, readIfExists, sha256, syncFolder } from '../files.ts';
import { lokiHome } from '../paths.ts';

const keyFile = (): string => path.join(lokiHome(), 'keys', 'receipt.pem');

export const publicDer = (key: KeyObject): Buffer =>
  (key.type === 'private' ? createPublicKey(key) : key).export({ type: 'spki', format: 'der' });

export const publicPem = (key: KeyObject): string =>
  createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString();

export const fingerprintOf = (key: KeyObject): string => `sha256:${sha256(publicDer(key))}`;

/** Null unless these bytes are exactly an Ed25519 public key. */
export function parsePublicDer(der: Buffer): KeyObject | null {
  const key = ed25519(() => createPublicKey({ key: der, type: 'spki', format: 'der' }));
  return key && publicDer(key).equals(der) ? key : null;
}

/** The first public key in a text, or null. */
export function parsePublicPem(text: string): KeyObject | null {
  const body = /-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----/.exec(text)?.[1];
  return body ? parsePublicDer(Buffer.from(body, 'base64')) : null;
}

/** This machine's key, or null if it has never signed. */
export function existingKey(): KeyObject | null {
  const pem = readIfExists(keyFile());
  if (pem === null) return null;
  const key = ed25519(() => createPrivateKey(pem));
  if (key) return key;
  throw new SystemError(
    `The signing key ${keyFile()} is not an Ed25519 private key.`,
    'Restore it from a backup, or delete it to get a new one. `loki resume RUN` then writes a missing receipt.',
  );
}

/** This machine's key, made on first use. */
export function signingKey(): KeyObject {
  const key = existingKey();
  if (key) return key;
  const file = keyFile();
  const draft = `${keyFile()}.${randomId()}.tmp`;
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  try {
    fs.writeFileSync(draft, pem, { mode: 0o600, flush: true });
    // A hard link is created atomically and never replaces a file, so processes that race here all use the winner's
    // key.
    fs.linkSync(draft, file);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
  syncFolder(path.dirname(file));
  const made = existingKey();
  if (made) return made;
  throw new SystemError(`The signing key ${file} is a link to nothing.`, 'Restore what it points to, or delete it.');
}

function ed25519(parse: () => KeyObject): KeyObject | null {
  try {
    const key = parse();
    return key.asymmetricKeyType === 'ed25519' ? key : null;
  } catch {
    // Parsing fails only on bytes that are no key, and the error's code differs by runtime.
    return null;
  }
}

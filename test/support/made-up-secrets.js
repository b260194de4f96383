// Secrets are put together at run time, so that none stands in this repository.
import { createHash, generateKeyPairSync } from 'node:crypto';

/** Letters and digits that look random, and are the same for the same seed. */
export const noise = (length, seed = 'a') =>
  createHash('shake256', { outputLength: length * 2 })
    .update(seed)
    .digest('base64')
    .replace(/\W/g, '')
    .slice(0, length);

export const githubToken = (seed) => ['ghp', noise(36, seed)].join('_');

export const privateKey = (type = 'ed25519', options = {}) =>
  generateKeyPairSync(type, options).privateKey.export({ type: 'pkcs8', format: 'pem' });

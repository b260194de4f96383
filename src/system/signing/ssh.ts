import { type SpawnSyncOptions, type SpawnSyncReturns, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hasCode, SystemError } from '../errors.ts';
import { isFile, listFolder } from '../files.ts';
import { readText } from '../text-file.ts';

const BARE_KEY = /^[\w@.-]+ [\w+/=]+$/;

function keygen(args: string[], options: SpawnSyncOptions = {}): SpawnSyncReturns<string> {
  const ran = spawnSync('ssh-keygen', args, { ...options, encoding: 'utf8' });
  if (hasCode(ran.error, 'ENOENT'))
    throw new SystemError('Approvals need ssh-keygen, which is not on PATH.', 'Install OpenSSH 8.1 or later.');
  // ssh-keygen may exit with an error before it has read its input.
  if (ran.error && !hasCode(ran.error, 'EPIPE')) throw ran.error;
  return ran;
}

function inScratch<T>(files: Record<string, string>, act: (folder: string) => T): T {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'loki-ssh-'));
  try {
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
    return act(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

export const fingerprintOfKey = (key: string): string | undefined =>
  /SHA256:\S+/.exec(keygen(['-l', '-f', '-'], { input: key }).stdout)?.[0];

/** The public key in a file, or beside a private one, as "TYPE BASE64". */
export function publicKeyIn(given: string): string {
  const file = fs.existsSync(`${given}.pub`) ? `${given}.pub` : given;
  const remedy = 'Name a public SSH key, such as ~/.ssh/id_ed25519.pub. `ssh-keygen -t ed25519` makes one.';
  if (!isFile(file)) throw new SystemError(`The key ${given} does not exist.`, remedy);
  const key = /^\s*((?:sk-)?(?:ssh|ecdsa)-[\w@.-]+)\s+([\w+/=]+)/.exec(readText(file))?.slice(1).join(' ');
  if (!key || !fingerprintOfKey(key)) throw new SystemError(`${file} holds no public SSH key.`, remedy);
  return key;
}

const sshFolder = (): string => path.join(os.homedir(), '.ssh');

export const ownPublicKeyFiles = (): string[] =>
  listFolder(sshFolder())
    .filter((name) => /(?<!-cert)\.pub$/.test(name))
    .map((name) => path.join(sshFolder(), name));

/** Returns the public key's file. At a terminal, ssh-keygen asks for a passphrase. */
export function makeKey(file = path.join(sshFolder(), 'loki_approver'), { isAttended = true } = {}): string {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const args = ['-t', 'ed25519', '-C', 'loki approver', '-f', file, ...(isAttended ? [] : ['-q', '-N', ''])];
  const { status, stderr } = keygen(args, { stdio: isAttended ? 'inherit' : 'pipe' });
  if (status !== 0)
    throw new SystemError(
      `ssh-keygen made no key. ${stderr ?? ''}`.trim(),
      'Make one yourself, and name it with --approver.',
    );
  return `${file}.pub`;
}

/** A key with a passphrase, or on hardware, needs a terminal or an SSH agent. */
export function sign(message: string, keyFile: string, namespace: string, isAttended: boolean): string {
  return inScratch({ message }, (folder) => {
    const file = path.join(folder, 'message');
    // Without a terminal, a request for a passphrase must fail and not wait.
    const env = isAttended ? process.env : { ...process.env, SSH_ASKPASS_REQUIRE: 'force', SSH_ASKPASS: 'false' };
    const stdio: SpawnSyncOptions['stdio'] = isAttended ? ['inherit', 'pipe', 'inherit'] : 'pipe';
    const { status, stderr } = keygen(['-Y', 'sign', '-q', '-f', keyFile, '-n', namespace, file], { env, stdio });
    if (status === 0) return fs.readFileSync(`${file}.sig`, 'utf8');
    throw new SystemError(
      `ssh-keygen could not sign with ${keyFile}. ${stderr ?? ''}`.trim(),
      'Name the private key. One with a passphrase needs a terminal, or `ssh-add` first.',
    );
  });
}

/** Which of these public keys made the signature, if any did. */
export function signerOf(
  message: string,
  signature: string,
  keys: readonly string[],
  namespace: string,
): string | undefined {
  const args = ['-Y', 'verify', '-f', 'signers', '-I', 'approver', '-n', namespace, '-s', 'signature'];
  const verifies = (cwd: string): boolean => keygen(args, { cwd, input: message }).status === 0;
  // A key must be one line. A second line would add another allowed signer, which would pass under the first key's
  // fingerprint.
  return keys.find((key) => BARE_KEY.test(key) && inScratch({ signers: `approver ${key}\n`, signature }, verifies));
}

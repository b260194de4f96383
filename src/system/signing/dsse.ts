import { type KeyObject, sign, verify } from 'node:crypto';
import * as z from 'zod';
import { fingerprintOf, parsePublicDer, publicDer } from './signing-key.ts';

// Node decodes base64 leniently, so a changed character could otherwise pass for the same bytes.
const base64 = z.string().refine((text) => Buffer.from(text, 'base64').toString('base64') === text);

const envelopeSchema = z.strictObject({
  payloadType: z.string(),
  payload: base64,
  // `publicKey` is an addition to DSSE. With it, a machine that has never seen the key can still detect an edit.
  signatures: z.tuple([z.strictObject({ keyid: z.string(), sig: base64, publicKey: base64 })]),
});

export type Envelope = z.output<typeof envelopeSchema>;

export function preAuthEncoding(type: string, payload: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${payload.length} `), payload]);
}

export function signEnvelope(payloadType: string, payload: Buffer, key: KeyObject): Envelope {
  const sig = sign(null, preAuthEncoding(payloadType, payload), key).toString('base64');
  return {
    payloadType,
    payload: payload.toString('base64'),
    signatures: [{ keyid: fingerprintOf(key), sig, publicKey: publicDer(key).toString('base64') }],
  };
}

/**
 * The payload and its signer's fingerprint, or null if the envelope is invalid. The caller decides whether to trust the
 * signer.
 */
export function openEnvelope(json: unknown, payloadType: string): { payload: Buffer; signer: string } | null {
  const envelope = envelopeSchema.safeParse(json).data;
  if (envelope?.payloadType !== payloadType) return null;
  const [{ keyid, sig, publicKey }] = envelope.signatures;
  const key = parsePublicDer(Buffer.from(publicKey, 'base64'));
  const payload = Buffer.from(envelope.payload, 'base64');
  const signature = Buffer.from(sig, 'base64');
  if (!key || fingerprintOf(key) !== keyid || signature.length !== 64) return null;
  return verify(null, preAuthEncoding(payloadType, payload), key, signature) ? { payload, signer: keyid } : null;
}

// A marker replaces a secret that an agent wrote, in the snapshot of its work. The `secrets` fact fails on it as it would on the secret.
import type { Match } from './patterns.ts';

const MARKER = /<<removed by Loki: ((?:an?|the) [^<>\n]{1,400})>>/g;

export const markerFor = (kind: string): string => `<<removed by Loki: ${kind.replace(/[^ -~]|[<>]/g, '?')}>>`;

export const markersIn = (text: string): Match[] =>
  [...text.matchAll(MARKER)].map(({ 0: value, 1: kind = '', index: at }) => ({ at, value, kind, form: 'marker' }));

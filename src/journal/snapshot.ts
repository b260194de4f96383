// Checking and folding a very long journal takes seconds, so the state is kept. It stands in only for the very same bytes.
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import v8 from 'node:v8';
import { fold } from '../core/fold.ts';
import type { RunState } from '../core/state.ts';
import { readIfExists, replaceFile, sha256, unlessMissing } from '../system/files.ts';
import type { RunPlaces } from '../system/places.ts';
import { readJournal } from './read.ts';

const WORTH_BYTES = 4 * 1024 * 1024;

/** A state's shape belongs to one build of Loki, and the anchor decides whether the journal is whole. */
function keyOf(places: RunPlaces): string {
  const build = fs.statSync(fileURLToPath(import.meta.url));
  return sha256(
    [
      sha256(fs.readFileSync(places.journal)),
      readIfExists(places.anchor),
      process.version,
      import.meta.url,
      build.ctimeMs,
    ].join(),
  );
}

/** A run's state. While a process writes the journal, a snapshot would be stale at once. */
export function readState(places: RunPlaces, isLive: boolean): RunState {
  if (isLive || unlessMissing(() => fs.statSync(places.journal).size, 0) < WORTH_BYTES)
    return fold(readJournal(places).entries);
  const [file, key] = [`${places.anchor}.state`, keyOf(places)];
  const kept = unlessMissing(() => fs.readFileSync(file), null);
  if (kept?.toString('latin1', 0, key.length) === key) return v8.deserialize(kept.subarray(key.length));
  const state = fold(readJournal(places).entries);
  if (keyOf(places) === key) replaceFile(file, Buffer.concat([Buffer.from(key), v8.serialize(state)]));
  return state;
}

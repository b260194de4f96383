import { diffArrays } from 'diff';

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The difference of two lists in which an item may stand several times. */
export function without(items: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const item of others) left.set(item, (left.get(item) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(item) ?? 0;
    left.set(item, count - 1);
    return count <= 0;
  });
}

/** Removes the first item that is wanted from the list, and returns it. */
export function takeFirst<T>(items: T[], isWanted: (item: T) => boolean): T | undefined {
  const at = items.findIndex(isWanted);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}

/** A run of changed items: their indices in the old and in the new list, each range without its end. */
export interface Difference {
  old: [number, number];
  now: [number, number];
}

/** Null if the new list is more than `maxEditLength` edits away from the old one. */
export function differencesOf(old: string[], now: string[], maxEditLength: number): Difference[] | null {
  const parts = diffArrays(old, now, { maxEditLength });
  if (!parts) return null;
  const differences: Difference[] = [];
  let oldAt = 0;
  let nowAt = 0;
  for (const { added, removed, count } of parts) {
    const oldEnd = oldAt + (added ? 0 : count);
    const nowEnd = nowAt + (removed ? 0 : count);
    if (added || removed) {
      const last = differences.at(-1);
      const continued = last?.old[1] === oldAt && last.now[1] === nowAt ? differences.pop() : undefined;
      differences.push({ old: [continued?.old[0] ?? oldAt, oldEnd], now: [continued?.now[0] ?? nowAt, nowEnd] });
    }
    oldAt = oldEnd;
    nowAt = nowEnd;
  }
  return differences;
}

import fs from 'node:fs';
import path from 'node:path';
import { readIfExists, sha256, writeFile } from '../../system/files.ts';

const sealed = (text: string): string => `${text}\n<!-- as Loki wrote it: ${sha256(text).slice(0, 16)} -->\n`;

function mayReplace(file: string): boolean {
  const entry = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!entry) return true;
  const text = entry.isFile() ? (readIfExists(file) ?? '') : '';
  return text === sealed(text.slice(0, Math.max(0, text.lastIndexOf('\n<!--'))));
}

/** Writes to `wanted`, or beside it if anyone but Loki has written there. Returns the file. */
export function saveWorkPlan(wanted: string, text: string): string {
  const { dir, name, ext } = path.parse(wanted);
  let file = wanted;
  for (let n = 2; !mayReplace(file); n++) file = path.join(dir, `${name}-${n}${ext}`);
  writeFile(file, sealed(text));
  return file;
}

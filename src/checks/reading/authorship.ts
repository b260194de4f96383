// Whether a file was written by hand, and so is the change's to answer for.
import { isProse, isTestFile } from '../../core/file-roles.ts';
import type { Lab } from '../lab.ts';
import { grep } from '../search.ts';

const FOREIGN =
  /(^|\/)(node_modules|vendor|vendored|third_party|dist|\.yarn)\/|\.min\.\w+$|(\.pb\.go|_pb2(_grpc)?\.py)$/;
const FIXTURE = /(^|\/)(_*fixtures?_*|testdata)\//;
const GENERATED_NAME = /\.(gen|generated)\.\w+$/;
const GENERATED_HEADER =
  /^\W*(@generated|(code |auto-?|automatically )generated\b)|^\s*(\/\/|#|\/?\*|""").*generated\b.*do not edit/im;
const GENERATOR_FILE =
  /(^|[/._-])(gen|generate|generators?|codegen|sqlc|openapi|swagger)([/._-]|$)|\.(proto|thrift|graphql|gql|prisma|y|g4|pegjs|peggy|ne|fbs|capnp|wsdl|xsd)$/i;
const LONGEST = 300_000;

/** Another project's code, or a build's output. */
export const isForeign = (file: string): boolean => FOREIGN.test(file);

export const isNotOurs = (file: string): boolean => isForeign(file) || FIXTURE.test(file);

const saysGenerated = (file: string, text: string): boolean =>
  GENERATED_NAME.test(file) || GENERATED_HEADER.test(text.slice(0, 500));

const isMinified = (text: string): boolean => text.length / text.split('\n').length > 400;

/** Anyone can write such a header, so it counts only if the file had it before, or is new in a project that generates. */
export async function isGenerated(lab: Lab, file: string, text: string): Promise<boolean> {
  if (!saysGenerated(file, text)) return false;
  const before = await lab.repo.read(lab.trees.onto, file);
  return before === null ? lab.once(generatesCode, () => generatesCode(lab)) : saysGenerated(file, before);
}

/** Generated, vendored, minified or huge: nobody wrote it for this change. */
export async function isUnwritten(lab: Lab, file: string, text: string): Promise<boolean> {
  if (isNotOurs(file) || text.length > LONGEST || (await isGenerated(lab, file, text))) return true;
  return isMinified(text) && isMinified((await lab.repo.read(lab.trees.onto, file)) ?? text);
}

/** It has a generator or a generator's input, or some other file speaks of generating. */
async function generatesCode(lab: Lab): Promise<boolean> {
  const { head } = lab.trees;
  const how = ['-I', '--files-with-matches', '--ignore-case', '--extended-regexp'];
  const words = 'go:generate|codegen|protoc\\b|@generated|do not edit|["\' ](gen|generate)["\': ]';
  const speaking = (await grep(lab, head, [...how, '-e', words], [])).split('\0').filter(Boolean);
  const named = [...(await lab.repo.list(head)).keys()].filter((file) => GENERATOR_FILE.test(file));
  for (const file of [...named, ...speaking.map((place) => place.slice(head.length + 1))]) {
    if (isProse(file) || isTestFile(file)) continue;
    if (!lab.changed.includes(file) || !saysGenerated(file, (await lab.repo.read(head, file)) ?? '')) return true;
  }
  return false;
}

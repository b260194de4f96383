// Usage: node formula.mjs TARBALL REPOSITORY_URL. Prints the Homebrew formula for that tarball on its GitHub Release.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { manifestIn } from './tarball.mjs';

const [tarball, homepage] = process.argv.slice(2);
if (!homepage?.startsWith('https://')) throw new Error('Usage: node formula.mjs TARBALL https://HOST/OWNER/REPO');
const { name, version, license } = manifestIn(tarball);

/** In a Ruby string, `#` can begin code. */
const ruby = (text) => JSON.stringify(text).replaceAll('#', '\\#');
const values = {
  class: name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()),
  homepage: ruby(homepage),
  url: ruby(`${homepage}/releases/download/v${version}/${path.basename(tarball)}`),
  version: ruby(version),
  sha256: ruby(createHash('sha256').update(fs.readFileSync(tarball)).digest('hex')),
  license: license && ruby(license),
};

const template = fs.readFileSync(new URL('../formula.rb.template', import.meta.url), 'utf8');
process.stdout.write(
  (license ? template : template.replace(/^ *license .*\n/m, '')).replace(/\{\{(\w+)\}\}/g, (_, key) => {
    if (!values[key]) throw new Error(`The template asks for an unknown value: ${key}`);
    return values[key];
  }),
);

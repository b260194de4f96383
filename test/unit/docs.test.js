import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/project.js';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...fs
    .readdirSync(path.join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => fs.readFileSync(path.resolve(ROOT, page), 'utf8');
const anchorsIn = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link between the pages leads somewhere, and the README leads to every page', () => {
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/```[\s\S]*?```/g, '')
        .matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g),
    ].flatMap(([link, file, anchor]) => {
      const target = file ? path.join(ROOT, path.dirname(page), file) : page;
      return fs.existsSync(path.resolve(ROOT, target)) && (!anchor || anchorsIn(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page}`))).toEqual([]);
});

import { isTestFile } from './file-roles.ts';

export const isComponent = (file: string): boolean =>
  /\.([jt]sx|vue|svelte|astro|component\.(ts|html))$/.test(file) && !/\.stories\./.test(file) && !isTestFile(file);

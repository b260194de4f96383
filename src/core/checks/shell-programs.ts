const STARTED =
  /(?:^|[;&|(\t\n@]|\{ )\s*(?:\w+=\S*\s+)*(?:(?:node|tsx|bun|sh|bash|python3?|\$[({]\w+[)}])\s+(?:-\S+\s+)*)?(?:\.\/)?([\w./-]+)/g;

/** The programs that a shell line or a Makefile starts. Those that are the project's own come as paths. */
export const programsIn = (text: string): string[] => [...text.matchAll(STARTED)].map(([, word = '']) => word);

/**
 * Whether a file looks like a build or test script. Any other program that a command starts may be the product itself.
 */
export const isTooling = (file: string): boolean =>
  /^(scripts?|tools?|\.?ci|hack)\/|\.sh$|^(bin\/)?[^/]*(test|lint|check(?!out)|build|accept|verify)[^/]*$/.test(file);

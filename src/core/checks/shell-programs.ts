const STARTED =
  /(?:^|[;&|(\t\n@]|\{ )\s*(?:\w+=\S*\s+)*(?:(?:node|tsx|bun|sh|bash|python3?|\$[({]\w+[)}])\s+(?:-\S+\s+)*)?(?:\.\/)?([\w./-]+)/g;

/** The programs that a shell line or a Makefile starts. Those that are the project's own come as paths. */
export const programsIn = (text: string): string[] => [...text.matchAll(STARTED)].map(([, word = '']) => word);

/** Whether a program that a command starts is there to judge the product. Any other may be the product. */
export const isTooling = (file: string): boolean =>
  /^(scripts?|tools?|\.?ci|hack)\/|\.sh$|^(bin\/)?[^/]*(test|lint|check(?!out)|build|accept|verify)[^/]*$/.test(file);

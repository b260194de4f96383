// Fills Go's build cache. The `go` command promises that compiling runs none of the code that it compiles.
import path from 'node:path';
import { shellQuote, unique } from '../../core/text.ts';

const USES_GO = /(\bgo|\$[({]GO[)}]) +(build|test|vet|run|install)\b|\b(golangci-lint|gotestsum|staticcheck)\b/;
const IGNORED_FOLDER = /(^|\/)(testdata|vendor)\//;
const C_HEADER = /\.(h|hh|hpp|hxx|inc)$/;

/** With one of these flags, Go compiles other packages, or the same ones in another way. */
const BUILD_FLAG = /(?<=\s)-(race|trimpath|cover|tags[= ][\w,.]+)\b/g;
const MAX_WAYS = 4;

/** With -V the linker only prints its version, so no test program is made. Go has compiled and vetted everything by then. */
const NOTHING_RUNS = '-ldflags=-V -exec=true -toolexec=';

export function warmingCommand(files: readonly string[], commands: string): string | null {
  const lines = commands.split('\n').filter((line) => USES_GO.test(line));
  const modules = files.filter((file) => path.basename(file) === 'go.mod' && !IGNORED_FOLDER.test(file));
  if (lines.length === 0 || modules.length === 0) return null;
  const all = modules.map((file) => path.dirname(file));
  const named = all.filter((folder) => folder === '.' || commands.includes(folder));
  // Go does not notice an edit to a header in another folder. This flag applies only to the project's own packages, so
  // no check finds those in the cache.
  const ownPackages = files.some((file) => C_HEADER.test(file)) ? ' -gcflags=-dwarf=false' : '';
  const ways = unique(['', ...lines].map(compileLike)).slice(0, MAX_WAYS);
  const steps = (named.length > 0 ? named : all).flatMap((folder) =>
    ways.map((way) => `(cd ${shellQuote(`./${folder}`)} && ${way}${ownPackages} ./...)`),
  );
  // In the checkout, a version manager would start whichever program the change's .tool-versions names.
  return ['go="$(cd / && go env GOROOT)/bin/go" || exit', 'export GOPROXY=off', ...steps].join('\n');
}

function compileLike(line: string): string {
  const variables = /\bCGO_ENABLED=0\b/.test(line) ? ['CGO_ENABLED=0'] : [];
  const flags = line.replace(/-cover\w+/g, '-cover').match(BUILD_FLAG) ?? [];
  return [...variables, '"$go" test', NOTHING_RUNS, ...unique(flags).sort()].join(' ');
}

import path from 'node:path';
import { inHome, xdg } from '../../system/sandbox/user-folders.ts';
import type { ProjectSupport } from '../project.ts';
import { BARE_PATH, pathsIn } from '../shared/path-dependencies.ts';
import { dependencies } from './dependencies.ts';
import { detect } from './detect.ts';
import { go } from './runner.ts';
import { starts } from './start.ts';
import { warmingCommand } from './warming.ts';

/** The path in a `replace` directive. */
const REPLACEMENT = /=>\s*"?([./][^\s"]*)/g;

export const project: ProjectSupport = {
  manifests: ['go.mod'],
  detect,
  starts,
  formatter: async ({ has }) => (has('go.mod') ? { command: 'gofmt -w', files: /\.go$/ } : null),
  hasSeparateInnerProjects: true,
  programs: ['go', 'golangci-lint'],
  // The flag -trimpath would warm the cache too, but it breaks the tests that find their data through runtime.Caller.
  cachesByPath: true,
  warmingCommand,
  checkedAnew: { files: /^(?!(.*\/)?vendor\/).*\.go$/, comment: '\n// A copy of the base.\n' },
  runners: [go],
  codeCheckers: { names: /(^|[\s/])(golangci-lint|staticcheck|go vet)(\s|$)/, reads: /\.(go|[chs])$|(^|\/)go\.work$/ },
  runnerNames: ['Go'],
  install: { withNewDependencies: (name, _old, now) => (['go.mod', 'go.sum'].includes(name) ? now : null) },
  setupCode: { onlyData: /(^|\/)go\.(mod|sum)$/ },
  pathDependencies: { files: /^go\.(mod|work)$/, read: (text) => pathsIn(text, [REPLACEMENT, BARE_PATH]) },
  dependencies,
  environment: {
    passed: [/^GO(ROOT|PATH|CACHE|MODCACHE|PROXY|PRIVATE|FLAGS|TOOLCHAIN)$/],
    readable: /^GOROOT$/i,
  },
  caches: {
    shared: { GOMODCACHE: 'go-modules' },
    compiler: { GOCACHE: 'go-build' },
    checker: { GOLANGCI_LINT_CACHE: 'golangci-lint' },
  },
  home: ({ home }) => ({ variables: { GOPATH: path.join(home, 'go') } }),
  installation: () => ({ roots: { GOENV_ROOT: inHome('.goenv') }, folders: [inHome('.gvm/gos')] }),
  programLayout: { markers: { 'pkg/tool': ['.'] } },
  registries: {
    hosts: ['proxy.golang.org', 'sum.golang.org'],
    userFiles: () => ({ '.config/go/env': xdg('CONFIG', 'go/env') }),
    urlVariables: /^GOPROXY$/i,
  },
};

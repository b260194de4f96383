import path from 'node:path';
import { inHome, xdg } from '../../system/sandbox/user-folders.ts';
import type { MachineSupport } from '../project.ts';

export const machine: MachineSupport = {
  environment: { passed: [/^GO(ROOT|PATH|CACHE|MODCACHE|PROXY|PRIVATE|FLAGS|TOOLCHAIN)$/], readable: /^GOROOT$/i },
  caches: { shared: { GOMODCACHE: 'go-modules' }, compiler: { GOCACHE: 'go-build' } },
  home: ({ home }) => ({ variables: { GOPATH: path.join(home, 'go') } }),
  installation: () => ({ roots: { GOENV_ROOT: inHome('.goenv') }, folders: [inHome('.gvm/gos')] }),
  registries: { userFiles: () => ({ '.config/go/env': xdg('CONFIG', 'go/env') }), urlVariables: /^GOPROXY$/i },
};

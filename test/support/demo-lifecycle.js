import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { isAlive, project } from './project.js';

/** An empty folder for the demo's lifecycle. The processes that it deploys end with the test. */
export function demoFolder() {
  const p = project({ config: null, commit: false });
  const deployment = (name) => JSON.parse(p.read(`.loki/deployments/${name}.json`));
  onTestFinished(() => {
    const folder = path.join(p.repo, '.loki/deployments');
    const files = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    for (const pid of files.map((file) => deployment(path.parse(file).name).pid).filter(isAlive)) process.kill(pid);
  });
  return { ...p, deployment };
}

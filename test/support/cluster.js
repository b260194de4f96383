// A conductor with no agent of its own, a bare remote, and workers that each have a clone and a home.
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { AGENT, LOKI, project, ROOT, tempFolder, until } from './project.js';

export const SECRET = 'k9Zq-conductor-only-7Hw2xPa1';

export function cluster(address, { spec, script }, { workers, ...settings } = {}) {
  const queue = path.basename(tempFolder());
  const config = {
    executor: 'temporal',
    workers: { queue, heartbeatSeconds: 20, ...workers },
    agents: [{ type: 'command', run: ['/only/on/the/conductor'], env: [`AGENT_TOKEN=${SECRET}`] }],
    commands: { test: '' },
    checks: { env: [`TEST_TOKEN=${SECRET}`] },
    sandbox: 'off',
    ...settings,
  };
  const p = project({ files: { 'spec.md': spec }, config: null, env: { TEMPORAL_ADDRESS: address } });
  p.write({ 'loki.yaml': JSON.stringify(config) });
  const remote = path.join(p.root, 'remote.git');
  p.git('clone', '--quiet', '--bare', '.', remote);
  p.git('remote', 'add', 'origin', remote);

  /** Starts a worker, or starts it again, and waits until the conductor can see it. */
  async function worker(name, { moves = script, loki = LOKI, own = {} } = {}) {
    const beside = (file) => path.join(p.root, name, file);
    const cwd = beside('clone');
    if (!fs.existsSync(cwd)) p.git('clone', '--quiet', '--no-local', remote, cwd);
    const agents = [{ type: 'command', run: ['node', AGENT, beside('script.json')] }];
    p.write({
      [beside('script.json')]: JSON.stringify(moves),
      [beside('calls.jsonl')]: '',
      [beside('home/.keep')]: '',
      [beside('clone/loki.yaml')]: JSON.stringify({ agents, workers: { queue }, sandbox: 'off', ...own }),
    });
    const options = { cwd, env: { HOME: beside('home') } };
    const done = p.start(process.execPath, [loki, 'worker', '--name', name, '--slots', '1'], options);
    const { child } = done;
    // A frozen process would never act on the harness's signal.
    onTestFinished(() => void child.kill('SIGCONT'));
    let said = '';
    child.stderr.on('data', (chunk) => {
      said += chunk;
    });
    await until(`${name} is ready`, () => {
      if (child.exitCode !== null) throw new Error(said);
      return said.includes('is ready');
    });
    const log = () => p.read(beside('calls.jsonl')).split('\n').slice(0, -1).map(JSON.parse);
    return {
      ...{ child, done, cwd },
      said: () => said,
      builds: (event = 'start') => log().filter((entry) => entry.step === 'build' && entry.event === event),
      release: (signal) => p.write({ [beside(signal)]: '' }),
    };
  }

  return {
    ...p,
    worker,
    remote,
    run: (...flags) => p.build('--playbook', 'quick', ...flags),
    remoteRefs: () => p.git('-C', remote, 'for-each-ref', '--format=%(refname)').split('\n'),
  };
}

/** An installation of Loki elsewhere. It has Temporal's packages only if it is given a version. */
export function otherLoki(version) {
  const folder = tempFolder();
  fs.cpSync(path.join(ROOT, 'dist'), path.join(folder, 'dist'), { recursive: true });
  for (const name of ['kit', 'package.json', ...(version ? ['node_modules'] : [])])
    fs.symlinkSync(path.join(ROOT, name), path.join(folder, name));
  for (const name of fs.readdirSync(path.join(folder, 'dist')).filter((file) => version && file.endsWith('.js'))) {
    const file = path.join(folder, 'dist', name);
    fs.writeFileSync(
      file,
      fs.readFileSync(file, 'utf8').replace(/^var VERSION = .*"source".*$/m, `var VERSION = "${version}";`),
    );
  }
  return path.join(folder, 'dist', 'loki.js');
}

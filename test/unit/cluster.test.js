import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { chooseAgents, commandOf, ownAgents } from '../../src/agents/registry.ts';
import { parseConfig } from '../../src/app/setup/config-file.ts';
import { endpointFrom } from '../../src/executors/temporal/endpoint.ts';
import { GitTransport } from '../../src/executors/temporal/git-transport.ts';
import { parseJobRequest } from '../../src/executors/temporal/messages.ts';
import { Repo } from '../../src/system/git/repo.ts';
import { project, tempFolder } from '../support/project.js';

test("the endpoint follows Temporal's variables", () => {
  expect(endpointFrom({})).toEqual({ namespace: 'default', connection: { address: 'localhost:7233', tls: false } });
  expect(endpointFrom({ TEMPORAL_ADDRESS: 'a:1', TEMPORAL_NAMESPACE: 'n', TEMPORAL_API_KEY: 'k' })).toEqual({
    namespace: 'n',
    connection: { address: 'a:1', apiKey: 'k', tls: {} },
  });
  expect(endpointFrom({ TEMPORAL_API_KEY: 'k', TEMPORAL_TLS: 'false' }).connection.tls).toBe(false);
  const file = path.join(tempFolder(), 'cert.pem');
  fs.writeFileSync(file, 'cert');
  const cert = { TEMPORAL_TLS_CLIENT_CERT_PATH: file };
  const rest = {
    TEMPORAL_TLS_CLIENT_KEY_DATA: 'key',
    TEMPORAL_TLS_SERVER_CA_CERT_DATA: 'ca',
    TEMPORAL_TLS_SERVER_NAME: 's',
  };
  expect(endpointFrom({ ...cert, ...rest }).connection.tls).toEqual({
    clientCertPair: { crt: Buffer.from('cert'), key: Buffer.from('key') },
    serverRootCACertificate: Buffer.from('ca'),
    serverNameOverride: 's',
  });
  expect(() => endpointFrom(cert)).toThrow('one is missing');
  expect(() => endpointFrom({ TEMPORAL_TLS_SERVER_CA_CERT_PATH: `${file}x` })).toThrow('cannot be read');
  expect(() => endpointFrom({ TEMPORAL_TLS: 'maybe' })).toThrow('TEMPORAL_TLS is "maybe"');
});

test('a conductor names its agents, and need not have them', () => {
  for (const agents of ['[]', '[{type: claude}, {type: claude}]'])
    expect(() => parseConfig(`executor: temporal\nagents: ${agents}`)).toThrow('each under its own name');
  expect(() => parseConfig('workers: {remote: --upload-pack=x}')).toThrow('name of a git remote');
  const config = parseConfig('executor: temporal\nagents: [{type: command, run: [/absent]}]');
  expect(chooseAgents(config, tempFolder())).toEqual({ agents: [{ type: 'command', run: ['/absent'] }], problems: [] });
  expect(ownAgents(config.agents, tempFolder())).toMatchObject({ agents: [], problems: [expect.any(Error)] });
});

test("a commit cannot replace a worker's agent, and an order cannot name a path", () => {
  const [root, worktree] = [tempFolder(), tempFolder()];
  for (const folder of [root, worktree]) fs.writeFileSync(path.join(folder, 'agent.mjs'), '');
  const [agent] = ownAgents([{ type: 'command', run: [process.execPath, 'agent.mjs', '.'] }], root).agents;
  expect(commandOf(agent, worktree, root).slice(1)).toEqual([path.join(root, 'agent.mjs'), '.']);
  const from = 'a'.repeat(40);
  expect(() => parseJobRequest({ call: { id: '../x', from, project: { base: from } } })).toThrow(
    'holds no job request',
  );
});

test('a late answer overwrites nothing, and is refused once its run is cleared away', async () => {
  const p = project();
  const remote = path.join(p.root, 'remote.git');
  p.git('clone', '--bare', '.', remote);
  p.git('remote', 'add', 'origin', remote);
  const transport = new GitTransport(await Repo.find(p.repo), 'origin', 'refs/loki/r/parcel');
  const order = await transport.send('r', { prompt: 'x'.repeat(5_000_000) }, [p.git('rev-parse', 'HEAD')]);
  const winner = await transport.send('r', 'in time', [], order);
  await transport.send('r', 'late', [], order);
  expect(await transport.receive(winner)).toBe('in time');
  expect((await transport.receive(order)).prompt).toHaveLength(5_000_000);
  await transport.clear('r');
  await expect(transport.send('r', 'too late', [], order)).rejects.toThrow('atomic push failed');
  expect(p.git('ls-remote', '--refs', 'origin')).toMatch(/^\w+\trefs\/heads\/main$/);
});

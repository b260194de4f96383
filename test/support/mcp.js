import { spawnSync } from 'node:child_process';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { LOKI } from './project.js';

/** The official client, connected to `loki mcp`. It checks each result against its tool's schema. */
export async function connect(p, { cwd = p.repo, flags = [], options } = {}) {
  const client = new Client({ name: 'test', version: '1.0.0' }, options);
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [LOKI, 'mcp', ...flags], cwd, env: p.env }),
  );
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = (name, input = {}, more = {}) =>
    client.callTool({ name, arguments: input }, { timeout: 280_000, ...more });
  return {
    ...{ client, tools, faults, call },
    async use(...args) {
      const { isError, content, structuredContent } = await call(...args);
      expect(isError, content[0].text).toBeFalsy();
      expect(JSON.parse(content[0].text)).toEqual(structuredContent);
      return structuredContent;
    },
    async refusal(...args) {
      const { isError, content } = await call(...args);
      expect(isError, content[0].text).toBe(true);
      return content[0].text;
    },
  };
}

/** A run that a server launched is no child of the test, so a test that fails must stop it. */
export function stopAtEnd(p) {
  onTestFinished(() => spawnSync(process.execPath, [LOKI, 'stop'], { cwd: p.repo, env: p.env }));
}

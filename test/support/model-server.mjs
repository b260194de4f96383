// Usage: model-server.mjs SCRIPTS.json PROGRAM ARGS...
// Runs a program beside a scripted model on port 4010 of a network namespace, and logs the requests beside SCRIPTS.json.
// If server.pem lies there too, it also speaks HTTPS on port 4443, and as a proxy it leads every host there.
// A script {renews, tokens} answers an OAuth request that holds the refresh token `renews`.
// The first script {when, api?, steps} whose `when` is in a request answers it. Each tool result after that text moves it
// on by one step, and the last step repeats. A step is {text}, {tool, input}, {reply}, {status, error, headers},
// {cut: true}, {hang: true} or {replyWith}, a pattern for the word to reply with. A tool's name may be the end of one that the request offers.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { completion, STREAMS } from './model-streams.mjs';

const [scriptsFile, program, ...args] = process.argv.slice(2);
const scripts = JSON.parse(fs.readFileSync(scriptsFile, 'utf8'));
let served = 0;

/** A reply goes through the tool that the program offers for one, if any. */
function asAnswer({ reply, edits = '' }, tools) {
  if (tools.includes('StructuredOutput')) return { tool: 'StructuredOutput', input: reply };
  const words = `${edits}Here it is.\n\n\`\`\`json\n${JSON.stringify(reply, null, 2)}\n\`\`\``;
  if (tools.includes('submit_and_exit')) return { tool: 'submit_and_exit', input: { summary: words, verified: true } };
  return { text: words };
}

/** Codex groups a server's tools in a namespace, and for some models lists its tools among the input. */
const toolsIn = ({ tools = [], input = [] }) =>
  [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap((tool) =>
    tool.type === 'namespace'
      ? tool.tools.map(({ name }) => `${tool.name}/${name}`)
      : (tool.name ?? tool.function?.name ?? tool.type),
  );

function stepFor(api, raw, body, headers) {
  const tools = toolsIn(body);
  // A request without tools is the program's own, such as for a title. Only Aider works without any.
  if (tools.length === 0 && !raw.includes('.aider.instructions.md')) return { text: 'Title' };
  const script = scripts.find((one) => raw.includes(one.when) && (one.api ?? api) === api);
  const key = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
  const request = { when: script?.when, api, model: body.model, tools, key, raw };
  fs.appendFileSync(`${scriptsFile}.requests`, `${JSON.stringify(request)}\n`);
  if (!script) return { status: 400, error: { message: 'No script answers this request.' } };
  const since = raw.slice(raw.lastIndexOf(script.when));
  const results = since.match(/"(type":"(tool_result|\w+_call_output)|role":"tool)"/g) ?? [];
  const step = script.steps[Math.min(results.length, script.steps.length - 1)];
  if (step.replyWith) return asAnswer({ reply: { word: new RegExp(step.replyWith).exec(since)?.[0] ?? '' } }, tools);
  if (step.reply) return asAnswer(step, tools);
  const offered = tools.includes(step.tool) ? step.tool : tools.find((name) => name.endsWith(step.tool));
  return { ...step, tool: offered ?? step.tool };
}

async function renew(request, response) {
  const raw = await text(request);
  fs.appendFileSync(`${scriptsFile}.requests`, `${JSON.stringify({ when: 'renewal', raw })}\n`);
  const tokens = scripts.find(({ renews }) => renews && raw.includes(renews))?.tokens;
  response.writeHead(tokens ? 200 : 400, { 'content-type': 'application/json' });
  response.end(JSON.stringify(tokens ?? { error: 'invalid_grant' }));
}

async function answer(request, response) {
  const api = new URL(request.url, 'http://localhost').pathname.split('/').at(-1);
  if (api === 'token' || api === 'refresh') return renew(request, response);
  if (request.method !== 'POST' || !STREAMS[api]) return response.writeHead(404).end();
  const raw = await text(request);
  const body = JSON.parse(raw);
  const step = stepFor(api, raw, body, request.headers);
  if (step.status) {
    response.writeHead(step.status, { 'content-type': 'application/json', ...step.headers });
    return response.end(JSON.stringify({ type: 'error', error: step.error }));
  }
  // Claude Code's last resort after a broken stream is a request without one.
  if (step.cut && !body.stream) return response.destroy();
  if (api === 'completions' && !body.stream) {
    if (!step.hang) response.setHeader('content-type', 'application/json').end(completion(body.model, step));
    return;
  }
  const events = STREAMS[api](++served, body.model, { text: 'Half a', ...step });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return step.hang ? response.write(events[0]) : response.end(step.cut ? events[0] : events.join(''));
}

const plain = http.createServer(answer).on('connect', (_, client) => {
  const server = net.connect(4443, '127.0.0.1');
  for (const side of [client, server]) side.on('error', () => side.destroy());
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  client.pipe(server).pipe(client);
});
await once(plain.listen(4010, '127.0.0.1'), 'listening');
const [cert, key] = ['server.pem', 'server.key'].map((name) => path.join(path.dirname(scriptsFile), name));
if (fs.existsSync(cert)) {
  const server = https.createServer({ cert: fs.readFileSync(cert), key: fs.readFileSync(key) }, answer);
  await once(server.listen(4443), 'listening');
}
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);

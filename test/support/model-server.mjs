// Usage: model-server.mjs SCRIPTS.json PROGRAM ARGS...
// Runs a program beside a scripted model on port 4010 of a network namespace, and logs the requests beside SCRIPTS.json.
// The first script {when, api?, steps} whose `when` is in a request answers it. Each tool result in the request moves it
// on by one step, and the last step repeats. A step is {text}, {tool, input}, {reply}, {status, error, headers},
// {cut: true} or {hang: true}.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { STREAMS } from './model-streams.mjs';

const [scriptsFile, program, ...args] = process.argv.slice(2);
const scripts = JSON.parse(fs.readFileSync(scriptsFile, 'utf8'));
let served = 0;

/** A reply goes through the tool that the program offers for one, if any. */
function asAnswer(reply, tools) {
  if (tools.includes('StructuredOutput')) return { tool: 'StructuredOutput', input: reply };
  const words = `Here it is.\n\n\`\`\`json\n${JSON.stringify(reply, null, 2)}\n\`\`\``;
  if (tools.includes('submit_and_exit')) return { tool: 'submit_and_exit', input: { summary: words, verified: true } };
  return { text: words };
}

function stepFor(api, raw, { model, tools: offered = [] }, headers) {
  // A request without tools is the program's own, such as for a title.
  if (offered.length === 0) return { text: 'Title' };
  const tools = offered.map((tool) => tool.name ?? tool.function?.name);
  const script = scripts.find((one) => raw.includes(one.when) && (one.api ?? api) === api);
  const key = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '');
  fs.appendFileSync(
    `${scriptsFile}.requests`,
    `${JSON.stringify({ when: script?.when, api, model, tools, key, raw })}\n`,
  );
  if (!script) return { status: 400, error: { message: 'No script answers this request.' } };
  const results = raw.match(/"(type":"(tool_result|function_call_output)|role":"tool)"/g) ?? [];
  const step = script.steps[Math.min(results.length, script.steps.length - 1)];
  return step.reply ? asAnswer(step.reply, tools) : step;
}

const server = http.createServer(async (request, response) => {
  const api = new URL(request.url, 'http://localhost').pathname.split('/').at(-1);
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
  const events = STREAMS[api](++served, body.model, { text: 'Half a', ...step });
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return step.hang ? response.write(events[0]) : response.end(step.cut ? events[0] : events.join(''));
});

await once(server.listen(4010, '127.0.0.1'), 'listening');
const [code] = await once(spawn(program, args, { stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);

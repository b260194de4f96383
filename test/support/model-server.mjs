// Usage: model-server.mjs STEPS.json PROGRAM ARGS...
// Runs a program against a scripted Messages API on loopback, and logs the requests beside STEPS.json.
// A step is {text}, {tool, input}, {status, type} or {hang: true}; the last one repeats.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const [stepsFile, program, ...args] = process.argv.slice(2);
const steps = JSON.parse(fs.readFileSync(stepsFile, 'utf8'));
let served = 0;

function stream(response, model, { text, tool, input, hang }) {
  const send = (type, data = {}) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const usage = { input_tokens: 1000, output_tokens: 1 };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', {
    message: { id: `msg_${served}`, type: 'message', role: 'assistant', model, content: [], usage },
  });
  if (hang) return;
  const [block, delta] = tool
    ? [
        { type: 'tool_use', id: `toolu_${served}`, name: tool, input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      ]
    : [
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ];
  send('content_block_start', { index: 0, content_block: block });
  send('content_block_delta', { index: 0, delta });
  send('content_block_stop', { index: 0 });
  send('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 50 } });
  send('message_stop');
  response.end();
}

const server = http.createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(404).end();
  const body = await json(request);
  // A request without tools is the program's own, such as for a title.
  if (!body.tools?.length) return stream(response, body.model, { text: 'Title' });
  const step = steps[Math.min(served++, steps.length - 1)];
  const { model, tools, messages } = body;
  fs.appendFileSync(
    `${stepsFile}.requests`,
    `${JSON.stringify({ model, tools: tools.map(({ name }) => name), messages })}\n`,
  );
  if (!step.status) return stream(response, model, step);
  const error = { type: 'error', error: { type: step.type, message: 'Scripted failure' } };
  return response.writeHead(step.status, { 'content-type': 'application/json' }).end(JSON.stringify(error));
});

await once(server.listen(0, '127.0.0.1'), 'listening');
const env = { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}` };
const [code] = await once(spawn(program, args, { env, stdio: 'inherit' }), 'exit');
process.exit(code ?? 1);

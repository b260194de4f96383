// One answer of a model, as the events of each API. Every answer uses 1,200 input tokens, 200 of them cached, and 50 of output.
// A stream that breaks is these events up to the first.

const named = (type, data = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;

function messages(id, model, { text, tool, input }) {
  const usage = { input_tokens: 1000, cache_read_input_tokens: 200, output_tokens: 1 };
  const block = tool ? { type: 'tool_use', id: `toolu_${id}`, name: tool, input: {} } : { type: 'text', text: '' };
  const delta = tool ? { type: 'input_json_delta', partial_json: JSON.stringify(input) } : { type: 'text_delta', text };
  return [
    named('message_start', {
      message: { id: `msg_${id}`, type: 'message', role: 'assistant', model, content: [], usage },
    }),
    named('content_block_start', { index: 0, content_block: block }),
    named('content_block_delta', { index: 0, delta }),
    named('content_block_stop', { index: 0 }),
    named('message_delta', { delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 50 } }),
    named('message_stop'),
  ];
}

function responses(id, _model, { text, tool, input }) {
  const [name, namespace] = tool?.split('/').reverse() ?? [];
  const call =
    typeof input === 'string'
      ? { type: 'custom_tool_call', input }
      : { type: 'function_call', arguments: JSON.stringify(input) };
  const item = tool
    ? { ...call, call_id: `call_${id}`, name, namespace }
    : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
  const usage = {
    input_tokens: 1200,
    input_tokens_details: { cached_tokens: 200 },
    output_tokens: 50,
    total_tokens: 1250,
  };
  return [
    named('response.created', { response: { id: `resp_${id}` } }),
    named('response.output_item.added', {
      output_index: 0,
      item: { id: `item_${id}`, ...item, ...(!tool && { content: [] }) },
    }),
    ...(tool ? [] : [named('response.output_text.delta', { output_index: 0, item_id: `item_${id}`, delta: text })]),
    named('response.output_item.done', { output_index: 0, item: { id: `item_${id}`, status: 'completed', ...item } }),
    named('response.completed', { response: { id: `resp_${id}`, usage } }),
  ];
}

function completions(id, model, { text, tool, input }) {
  const chunk = (fields) =>
    `data: ${JSON.stringify({ id: `chat_${id}`, object: 'chat.completion.chunk', model, ...fields })}\n\n`;
  const call = {
    index: 0,
    id: `call_${id}`,
    type: 'function',
    function: { name: tool, arguments: JSON.stringify(input) },
  };
  return [
    chunk({
      choices: [{ index: 0, delta: { role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: text }) } }],
    }),
    chunk({ choices: [{ index: 0, delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }] }),
    chunk({
      choices: [],
      usage: { prompt_tokens: 1200, prompt_tokens_details: { cached_tokens: 200 }, completion_tokens: 50 },
    }),
    'data: [DONE]\n\n',
  ];
}

/** The same answer, for a request that asks for no stream. */
export const completion = (model, { text }) =>
  JSON.stringify({
    ...{ id: 'chat', object: 'chat.completion', created: 1, model },
    choices: [{ index: 0, message: { role: 'assistant', content: text }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 1200, prompt_tokens_details: { cached_tokens: 200 }, completion_tokens: 50 },
  });

/** By the last part of the endpoint's path. */
export const STREAMS = { messages, responses, completions };

// Turns an agent program's output into a readable list of steps.
import { clip, oneLine } from '../../core/text.ts';

export interface Activity {
  /** `output` is whatever the program printed outside its protocol. */
  kind: 'says' | 'thinks' | 'tool' | 'result' | 'error' | 'output';
  title: string;
  text: string;
}

type Reader = (event: unknown) => Activity[];

const MAX_CHARACTERS = 20_000;
const SUBJECTS = ['command', 'commands', 'file_path', 'filePath', 'path', 'pattern', 'query', 'url'];

/** A log may hold anything, so no shape is assumed. */
const at = (value: unknown, path: string): unknown => path.split('.').reduce((part, key) => Object(part)[key], value);
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function words(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (typeof value !== 'object') return String(value);
  if (Array.isArray(value)) return value.map(words).join('\n');
  const inner = at(value, 'text') ?? at(value, 'content') ?? at(value, 'result') ?? at(value, 'message');
  return inner === undefined ? JSON.stringify(value, null, 2) : words(inner);
}

const tell = (kind: Activity['kind'], value: unknown): Activity[] =>
  words(value) ? [{ kind, title: '', text: words(value) }] : [];

function tool(name: unknown, input: unknown): Activity[] {
  const subject = SUBJECTS.map((key) => words(at(input, key))).find(Boolean) ?? '';
  const fields = input && typeof input === 'object' ? Object.entries(input) : [];
  const text = fields.map(([key, value]) => `${key}: ${words(value)}`).join('\n');
  return [{ kind: 'tool', title: oneLine(`${words(name)} ${subject}`), text }];
}

const claude: Reader = (event) => {
  if (at(event, 'type') === 'result') return at(event, 'is_error') ? tell('error', at(event, 'result')) : [];
  if (at(event, 'subtype') === 'api_retry') return tell('error', `Retrying: ${words(at(event, 'error'))}`);
  return list(at(event, 'message.content')).flatMap((block) => {
    const type = at(block, 'type');
    if (type === 'tool_use') return tool(at(block, 'name'), at(block, 'input'));
    if (type === 'tool_result') return tell(at(block, 'is_error') ? 'error' : 'result', at(block, 'content'));
    return type === 'thinking' ? tell('thinks', at(block, 'thinking')) : tell('says', at(block, 'text'));
  });
};

const codex: Reader = (event) => {
  const type = at(event, 'type');
  const item = at(event, 'item');
  const kind = at(event, 'item.type');
  if (type === 'error') return tell('error', event);
  if (type === 'turn.failed') return tell('error', at(event, 'error'));
  if (type === 'item.started' && kind === 'command_execution') return tool('Run', { command: at(item, 'command') });
  if (type !== 'item.completed') return [];
  if (kind === 'command_execution') return tell('result', at(item, 'aggregated_output'));
  if (kind === 'file_change') return list(at(item, 'changes')).flatMap((change) => tool('Change', change));
  if (kind === 'agent_message') return tell('says', item);
  if (kind === 'reasoning') return tell('thinks', item);
  return kind === 'error' ? tell('error', item) : tool(kind, item);
};

const cline: Reader = (line) => {
  const event = at(line, 'event') ?? line;
  const type = at(event, 'type');
  const content = at(event, 'contentType');
  if (type === 'error') return tell('error', at(event, 'error') ?? event);
  if (type === 'content_start' && content === 'tool') return tool(at(event, 'toolName'), at(event, 'input'));
  if (type !== 'content_end') return [];
  if (content === 'tool') return [...tell('result', at(event, 'output')), ...tell('error', at(event, 'error'))];
  return tell('says', at(event, 'text'));
};

const opencode: Reader = (event) => {
  const type = at(event, 'type');
  const state = at(event, 'part.state');
  if (type === 'error') return tell('error', at(event, 'error.data') ?? at(event, 'error'));
  if (type !== 'tool_use') return tell(type === 'reasoning' ? 'thinks' : 'says', at(event, 'part.text'));
  return [
    ...tool(at(event, 'part.tool'), at(state, 'input')),
    ...tell('result', at(state, 'output')),
    ...tell('error', at(state, 'error')),
  ];
};

const acp: Reader = (event) => {
  const update = at(event, 'update');
  const kind = at(event, 'update.sessionUpdate');
  if (kind === 'agent_message_chunk') return tell('says', at(update, 'content'));
  if (kind === 'agent_thought_chunk') return tell('thinks', at(update, 'content'));
  if (kind === 'tool_call') return tool(at(update, 'title'), at(update, 'rawInput'));
  if (kind === 'tool_call_update') return tell('result', at(update, 'content'));
  return tell('error', at(event, 'message'));
};

const READERS = new Map(Object.entries({ claude, codex, cline, opencode, acp }));

function objectIn(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** `agent` is the agent's type. The lines of a program without a protocol stay as they are. */
export function activityOf(agent: string, log: string): Activity[] {
  const read = READERS.get(agent);
  const steps: Activity[] = [];
  for (const line of log.split('\n')) {
    const event = read && objectIn(line);
    for (const step of read && event ? read(event) : tell('output', `${line}\n`)) {
      const last = steps.at(-1);
      const comesInPieces = step.kind === 'output' || (agent === 'acp' && ['says', 'thinks'].includes(step.kind));
      if (comesInPieces && last?.kind === step.kind) last.text += step.text;
      else steps.push(step);
    }
  }
  return steps
    .map((step) => ({ ...step, text: step.kind === 'output' ? step.text.trim() : clip(step.text, MAX_CHARACTERS) }))
    .filter(({ title, text }) => title || text);
}

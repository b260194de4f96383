import { LokiError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import type { Data } from '../data.ts';
import type { SpecReader } from '../reader.ts';

const METHOD = /^(get|put|post|delete|options|head|patch|trace|query)$/i;

const operationsOf = ({ entries }: Data): [string, Data][] => entries.filter(([key]) => METHOD.test(key));

export const openApi: SpecReader = {
  format: 'openapi',
  holds: 'requirements',
  recognises: ({ data }) => data.get('openapi', 'swagger').text !== '',
  read({ data, name }, collector) {
    collector.title ||= data.get('info').get('title').text;
    const routes = [...data.get('paths').entries, ...data.get('webhooks').entries].filter(
      ([key]) => !key.startsWith('x-'),
    );
    const followed = new Map<Data | undefined, [string, Data][]>();
    for (const [route, item] of routes) {
      const reference = item.get('$ref').text;
      const target = follow(data, reference);
      if (reference && !target) collector.warn(item.line, `${route} refers to ${reference}, which was not read.`);
      const isRepeat = followed.has(target);
      if (target && !isRepeat) followed.set(target, operationsOf(target));
      const own = operationsOf(item);
      for (const [method, operation] of own.length > 0 ? own : (followed.get(target) ?? [])) {
        const call = `${method.toUpperCase()} ${route}`;
        const id = operation.get('operationId').text || call;
        if (isRepeat) collector.addRequirement(call, `${call}: as ${reference}.`, item.lines);
        else collector.addRequirement(id, describe(call, operation), operation.lines);
      }
    }
    if (routes.length === 0) throw new LokiError(`${name} is OpenAPI with no operations.`, 'Add some under "paths".');
  },
};

/** Only references within the file are followed. Nothing is fetched. */
function follow(root: Data, reference: string): Data | undefined {
  if (!reference.startsWith('#/')) return undefined;
  const keys = reference
    .slice(2)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return keys.reduce<Data | undefined>(
    (data, key) => (data?.value instanceof Map ? data.value.get(key) : undefined),
    root,
  );
}

function describe(call: string, operation: Data): string {
  const summary = oneLine(operation.get('summary', 'description').text).replace(/\.$/, '');
  const responses = operation.get('responses').entries.filter(([code]) => !code.startsWith('x-'));
  const answers = responses.map(([code, response]) =>
    `${code} ${oneLine(response.get('description').text, 80)}`.trim(),
  );
  return `${call}${summary && `: ${summary}`}.${answers.length > 0 ? ` Answers: ${answers.join('; ')}` : ''}`;
}

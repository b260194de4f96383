import { isTestFile } from '../../../core/checks/file-roles.ts';
import type { Risk } from '../../../core/checks/risk.ts';
import { unique } from '../../../core/text.ts';
import { fields } from '../../../system/git/git.ts';
import { grep } from '../../search.ts';
import { type Change, codeLines, isVendored } from './change.ts';

const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|kt|scala|rb|php|cs|swift|c|cc|cpp|exs?|dart|vue|svelte|html|sh|bash)$/;
const isProductCode = (file: string): boolean =>
  CODE.test(file) && !isTestFile(file) && !isVendored(file) && !/^(docs?|examples?)\/|\.(stories|min)\./.test(file);

const HOST = '((?:[a-z\\d-]{1,63}\\.){1,8}[a-z\\d-]{1,63})(?![\\w.$-]|\\{)';
const SCHEME = '(?:https?|wss?|grpcs?|postgres(?:ql)?|mysql|mongodb(?:\\+srv)?|rediss?|amqps?|smtps?)';
const ADDRESS = `${SCHEME}://(?:[^\\s/@'"]{1,200}@)?${HOST}`;
/** A string that starts with an address, an argument of a download, or a `host` option. A link in a sentence does not count. */
const TARGETS = [
  `['"\`]${ADDRESS}`,
  `\\b(?:curl|wget)\\b.{0,200}?\\s${ADDRESS}`,
  `(?:host(?:name)?['"]?\\s*[:=]|HTTPS?Connection\\()\\s*['"]${HOST}`,
].map((source) => new RegExp(source, 'gi'));

const CLIENT =
  /\b(fetch|axios|got|ky|undici|superagent|XMLHttpRequest|WebSocket|EventSource|sendBeacon|requests|httpx|aiohttp|urlopen|urllib3|reqwest|ureq|curl|wget|\w*Client|HTTPS?Connection|connect|Dial\w*)\s*[.(:]|\b(curl|wget) |\bhttps?(['"]\))?\.(get|request|Get|Post\w*|Head|NewRequest\w*)\(|Net::HTTP|<script[^>]+src=/;
const ENDPOINT_NAME = /(api\w{0,12}|endpoint\w{0,12}|base_?ur[li]|webhook\w{0,12}|dsn|database_?url)['"]?\s*[:=]/i;
/** Matches the text before an address that is only shown or compared, and never called. */
const ONLY_SHOWN =
  /(href|xmlns[:\w]*|namespace|\$schema|\$id|@context|placeholder|homepage|\b(docs?|help|issues?|repo|license)\w*|\w*link|console\.\w+|print\w*|startsWith|[=!]=)['"]?\s*[:=({]*\s*$/i;
const NO_SERVICE =
  /(^|\.)(localhost|example(\.(com|org|net))?|test|invalid|local|w3\.org|json-schema\.org|schema\.org)$|^(127\.|0\.0\.0\.0)/;

/** The outside hosts that a file calls, as far as its text shows. */
function hostsCalled(file: string, text: string | null): string[] {
  if (!text || !/:\/\/|host|Connection\(/i.test(text)) return [];
  const lines = codeLines(file, text);
  const hasClient = lines.some((line) => CLIENT.test(line));
  const hosts = lines
    .filter((line) => hasClient || ENDPOINT_NAME.test(line))
    .flatMap((line) => TARGETS.flatMap((target) => [...line.matchAll(target)]))
    .filter(({ input, index }) => !ONLY_SHOWN.test(input.slice(Math.max(0, index - 60), index)))
    .map(([, host = '']) => host.toLowerCase());
  return unique(hosts).filter((host) => !NO_SERVICE.test(host));
}

export async function serviceRisks(change: Change): Promise<Risk[]> {
  const risks: Risk[] = [];
  for (const { file, before, after } of change.edits.filter((edit) => isProductCode(edit.file))) {
    const old = hostsCalled(file, before);
    for (const host of hostsCalled(file, after)) {
      if (old.includes(host) || (await wasCalled(change, host))) continue;
      risks.push({ kind: 'service', subject: host, text: `It calls the outside service ${host} from ${file}.` });
    }
  }
  return risks;
}

async function wasCalled({ repo, trees }: Change, host: string): Promise<boolean> {
  const found = await grep({ repo }, trees.onto, ['-I', '-i', '-l', '--fixed-strings', '-e', host], []);
  const files = fields(found).map((name) => name.slice(trees.onto.length + 1));
  for (const file of files.filter(isProductCode))
    if (hostsCalled(file, await repo.read(trees.onto, file)).includes(host)) return true;
  return false;
}

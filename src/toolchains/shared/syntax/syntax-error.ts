// Loki's own grammars forgive too much and lag behind their languages, so a real parser says what is broken.
import { parse } from '@babel/parser';
import { oneLine } from '../../../core/text.ts';
import { exec } from '../../../system/process/exec.ts';
import { languageOf } from './language.ts';

export interface Fault {
  line: number;
  message: string;
}

/** The parser gave no answer, so nothing is known about the file. */
export class ParserFailure extends Error {
  constructor(
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

const PYTHON_SECONDS = 30;
const PYTHON_REMEDY = 'Put a `python3` that works on your PATH, and verify again.';
const COMPILE = `import json, sys
try: compile(sys.stdin.buffer.read(), "file", "exec")
except (SyntaxError, ValueError) as error:
    print("fault", getattr(error, "lineno", None) or 1, json.dumps(getattr(error, "msg", str(error))))
else: print("sound")`;

/** Null if it parses, or is in a language that its compiler judges. Nothing is run. Throws a `ParserFailure`. */
export async function syntaxErrorIn(file: string, text: string): Promise<Fault | null> {
  const language = languageOf(file);
  if (language === 'python') return inPython(text);
  return language && language !== 'go' && language !== 'rust' ? inJavaScript(file, text) : null;
}

async function inPython(text: string): Promise<Fault | null> {
  const options = { cwd: '/', input: text, timeoutMs: PYTHON_SECONDS * 1000 };
  const { code, stdout, stderr } = await exec('python3', ['-I', '-S', '-c', COMPILE], options).catch((error: Error) => {
    throw new ParserFailure(`\`python3\` could not be started: ${error.message}`, PYTHON_REMEDY);
  });
  const [answer, line, message] = /^(?:sound|fault (\d+) (".*"))\r?$/m.exec(stdout.toString()) ?? [];
  if (answer) return message ? { line: Number(line), message: JSON.parse(message) as string } : null;
  const how = code === null ? `was killed, or took more than ${PYTHON_SECONDS} seconds` : `exited with ${code}`;
  throw new ParserFailure(`\`python3\` ${how}, and gave no answer. ${oneLine(stderr)}`.trim(), PYTHON_REMEDY);
}

function inJavaScript(file: string, text: string): Fault | null {
  const language = languageOf(file);
  try {
    parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowUndeclaredExports: true,
      plugins: [
        language === 'javascript' ? 'flow' : ['typescript', { dts: /\.d\.[cm]?ts$/.test(file) }],
        ...(language === 'typescript' ? [] : (['jsx'] as const)),
        'decorators-legacy',
        'decoratorAutoAccessors',
        'explicitResourceManagement',
        'deprecatedImportAssert',
      ],
    });
    return null;
  } catch (error) {
    if (error instanceof RangeError)
      throw new ParserFailure('it is nested too deeply to parse.', 'Review it yourself.');
    if (!(error instanceof SyntaxError)) throw error;
    const { loc, message } = error as SyntaxError & { loc: { line: number } };
    return { line: loc.line, message: message.replace(/\.? \(\d+:\d+\)$/, '') };
  }
}

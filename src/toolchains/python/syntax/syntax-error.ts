import { oneLine } from '../../../core/text.ts';
import { exec } from '../../../system/process/exec.ts';
import type { SyntaxFault } from '../../shared/syntax/syntax-error.ts';
import { ParserFailure } from '../../shared/syntax/syntax-error.ts';

const PYTHON_SECONDS = 30;
const PYTHON_REMEDY = 'Put a `python3` that works on your PATH, and verify again.';
const COMPILE = `import json, sys
try: compile(sys.stdin.buffer.read(), "file", "exec")
except (SyntaxError, ValueError) as error:
    print("fault", getattr(error, "lineno", None) or 1, json.dumps(getattr(error, "msg", str(error))))
else: print("sound")`;

export async function syntaxErrorIn(text: string): Promise<SyntaxFault | null> {
  const options = { cwd: '/', input: text, timeoutMs: PYTHON_SECONDS * 1000 };
  const { code, stdout, stderr } = await exec('python3', ['-I', '-S', '-c', COMPILE], options).catch((error: Error) => {
    throw new ParserFailure(`\`python3\` could not be started: ${error.message}`, PYTHON_REMEDY);
  });
  const [answer, line, message] = /^(?:sound|fault (\d+) (".*"))\r?$/m.exec(stdout.toString()) ?? [];
  if (answer) return message ? { line: Number(line), message: JSON.parse(message) as string } : null;
  const how = code === null ? `was killed, or took more than ${PYTHON_SECONDS} seconds` : `exited with ${code}`;
  throw new ParserFailure(`\`python3\` ${how}, and gave no answer. ${oneLine(stderr)}`.trim(), PYTHON_REMEDY);
}

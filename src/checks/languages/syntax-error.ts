// Loki's own grammars forgive too much and lag behind their languages, so a real parser says what is broken.
import { parse } from '@babel/parser';
import { hasCode } from '../../system/errors.ts';
import { exec } from '../../system/exec.ts';
import { languageOf } from './language.ts';

export interface Fault {
  line: number;
  message: string;
}

const COMPILE = `import json, sys
try: compile(sys.stdin.buffer.read(), "file", "exec")
except SyntaxError as error: print(json.dumps({"line": error.lineno or 1, "message": error.msg}))`;

/** Null if it parses, or is in a language that its compiler judges. Nothing is run. */
export async function syntaxErrorIn(file: string, text: string): Promise<Fault | null> {
  const language = languageOf(file);
  if (language === 'python') return inPython(text);
  return language && language !== 'go' && language !== 'rust' ? inJavaScript(file, text) : null;
}

async function inPython(text: string): Promise<Fault | null> {
  try {
    const { stdout } = await exec('python3', ['-I', '-S', '-c', COMPILE], { cwd: '/', input: text, timeoutMs: 30_000 });
    return stdout.length > 0 ? (JSON.parse(stdout.toString()) as Fault) : null;
  } catch (error) {
    // A machine without Python cannot judge it, nor run it.
    if (hasCode(error, 'ENOENT')) return null;
    throw error;
  }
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
    if (!(error instanceof SyntaxError)) throw error;
    const { loc, message } = error as SyntaxError & { loc: { line: number } };
    return { line: loc.line, message: message.replace(/\.? \(\d+:\d+\)$/, '') };
  }
}

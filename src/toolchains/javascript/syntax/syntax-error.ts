import { parse } from '@babel/parser';
import type { SyntaxFault } from '../../shared/syntax/syntax-error.ts';
import { ParserFailure } from '../../shared/syntax/syntax-error.ts';

export function syntaxErrorIn(file: string, text: string): SyntaxFault | null {
  const isTypeScript = /\.([cm]?ts|tsx)$/.test(file);
  const mayHaveJsx = !/\.[cm]?ts$/.test(file);
  try {
    parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      allowUndeclaredExports: true,
      plugins: [
        isTypeScript ? ['typescript', { dts: /\.d\.[cm]?ts$/.test(file) }] : 'flow',
        ...(mayHaveJsx ? (['jsx'] as const) : []),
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

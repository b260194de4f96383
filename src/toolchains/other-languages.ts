// What Loki knows of the languages that it cannot parse: which files are code, and which lines do nothing.

import path from 'node:path';
import { isTestFile } from '../core/checks/file-roles.ts';
import { languageOf } from './languages.ts';

const SLASHES = /^\/\//;
const HASH = /^#(?![![])/;

/** How a comment that fills its line starts, and the extensions of the languages that write it so. */
const LINE_COMMENTS: readonly [RegExp, string][] = [
  [SLASHES, 'vue svelte astro marko riot gjs gts es6 jsm kt kts scala sc groovy cs fs fsx razor cshtml swift dart'],
  [SLASHES, 'c h cc cpp cxx c++ hh hpp hxx ipp m mm cu cuh ino d zig v sv odin vala hx as res re gleam pas'],
  [SLASHES, 'sol move cairo cls trigger qml glsl hlsl wgsl metal hack jsp'],
  [/^(\/\/|#(?!\[))/, 'php phtml'],
  [HASH, 'rb rake ru erb haml slim cr ex exs heex eex pl pm raku r jl nim coffee gd tcl pyw pyx mojo vy nix rego'],
  [HASH, 'sh bash zsh ksh csh fish nu ps1 psm1 awk'],
  [/^--/, 'lua luau hs elm purs lean adb ads vhd vhdl sql applescript'],
  [/^;/, 'clj cljs cljc lisp el scm rkt fnl asm s wat ahk'],
  [/^%/, 'erl hrl'],
  [/^'/, 'vb vbs bas'],
  [/^!/, 'f f90 f95 f03'],
  [/^(::|@?rem\b)/i, 'bat cmd'],
  [/^"/, 'vim'],
  [/^\(\*.*\*\)$/, 'ml'],
  [/^\*/, 'cob cbl abap'],
];
const COMMENT_BY_EXTENSION = new Map<string, RegExp>(
  LINE_COMMENTS.flatMap(([comment, extensions]) => extensions.split(' ').map((name) => [`.${name}`, comment] as const)),
);

/** Each opens at the start of a line, so that a string which holds such signs hides nothing. */
const BLOCK_COMMENT = /^[ \t]*(?:\/\*[\s\S]*?\*\/|<!--[\s\S]*?-->)/gm;
const STYLE_BLOCK = /^<style\b[\s\S]*?<\/style>/gm;
const IMPORT = /^(?:import|package|using|use|require(?:_relative)?|# ?include)\s[^;=(]*;?$/;
const LOGGING =
  /^(?:[\w$]+(?:\.|->))?[_$@]?(?:log|logger|console)(?:\.|->|::)(?:trace|debug|info|warn|error)\b[^;{}]*;?$/i;

const extensionOf = (file: string): string => path.posix.extname(file).toLowerCase();

/** Whether a file is a program in a language that Loki cannot parse. HTML, styles, docs, data and settings are none. */
export const isOtherCode = (file: string, text: string): boolean =>
  languageOf(file) === null && (COMMENT_BY_EXTENSION.has(extensionOf(file)) || /^#! ?\//.test(text));

export const isCode = (file: string, text: string): boolean => languageOf(file) !== null || isOtherCode(file, text);

/** The file's lines without their indentation, and empty where they hold only a comment, a style, an import or logging. */
export function activeLines(file: string, text: string): string[] {
  const comment =
    COMMENT_BY_EXTENSION.get(extensionOf(file)) ?? (/^#!.*\b(node|deno|bun)\b/.test(text) ? SLASHES : HASH);
  const keepLineBreaks = (block: string): string => block.replace(/[^\n]/g, '');
  // In a shell script, a line may start with the pattern /*.
  const code =
    comment === HASH ? text : text.replace(BLOCK_COMMENT, keepLineBreaks).replace(STYLE_BLOCK, keepLineBreaks);
  return code
    .split('\n')
    .map((line) => line.trim())
    .map((line) => ([comment, IMPORT, LOGGING].some((pattern) => pattern.test(line)) ? '' : line));
}

const OTHER_TEST =
  /(^|\/)(([\w.]+\.)?(Unit|Integration)?Tests|src\/[a-z]+Test)\/|[._](test|spec)\.\w+$|(^|\/)test_[^/]*$/;
const SETTINGS_OR_DOCS =
  /^docs?\/|\.gradle\.kts$|(^|\/)(mix\.exs|Package\.swift|build\.zig|project\.clj|\.envrc|\.?[\w-]+\.dist\.php)$/;

export const isOtherTest = (file: string): boolean => isTestFile(file) || OTHER_TEST.test(file);

export const isSettingsOrDocs = (file: string): boolean => SETTINGS_OR_DOCS.test(file);

/** Whether a line only announces the language of what follows. */
export const opensScript = (line: string): boolean => /^(#!|<\?php|<script)/.test(line);

// The user's settings for package registries. A private home gets copies, which usually lack the logins.
import fs from 'node:fs';
import path from 'node:path';
import { isFile, writeFile } from '../files.ts';
import { expandHome, inHome, xdg } from './user-folders.ts';

/** The user's files that name registries and may hold their logins, by their path in a private home. */
export function registrySettings(): Record<string, string> {
  const { npm_config_userconfig, NPM_CONFIG_USERCONFIG, CARGO_HOME } = process.env;
  const dotfiles = ['.yarnrc', '.yarnrc.yml', '.bunfig.toml', '.pip/pip.conf'];
  const configs = ['pip/pip.conf', 'uv/uv.toml', 'go/env', 'pypoetry/config.toml', 'pypoetry/auth.toml'];
  const cargo = ['config.toml', 'config', 'credentials.toml', 'credentials'];
  return Object.fromEntries([
    ['.npmrc', npm_config_userconfig || NPM_CONFIG_USERCONFIG || inHome('.npmrc')],
    ...dotfiles.map((name) => [name, inHome(name)]),
    ...configs.map((name) => [`.config/${name}`, xdg('CONFIG', name)]),
    ...cargo.map((name) => [`.cargo/${name}`, path.join(CARGO_HOME || inHome('.cargo'), name)]),
  ]);
}

function settingsTexts(): [name: string, text: string][] {
  const present = Object.entries(registrySettings()).filter(([, source]) => isFile(source));
  return present.map(([name, source]) => [name, fs.readFileSync(source, 'utf8')]);
}

const LOGIN_IN_URL = /:\/\/[^\s/]+@/g;
const LOGIN_LINE = /^.*(_auth|token|password|secret|AuthIdent)\w*["']?\s*[=: ].*$/gim;
const REGISTRY_VARIABLE = /^(npm_config_registry|COREPACK_NPM_REGISTRY|GOPROXY|PIP_FIND_LINKS)$/i;
/** The user's own store is hidden, and pnpm refuses to work with another one than it installed from. */
const STORE_LINE = /^\s*store-dir\s*=.*$/gm;

export const withoutLogins = (text: string): string => text.replace(LOGIN_IN_URL, '://').replace(LOGIN_LINE, '');

/** The variables in `env` whose registry address holds a login, with that login removed. */
export function variablesWithoutLogins(env: Record<string, string | undefined>): Record<string, string> {
  const changed = Object.entries(env).flatMap(([name, value = '']) => {
    const bare = REGISTRY_VARIABLE.test(name) ? value.replace(LOGIN_IN_URL, '://') : value;
    return bare === value ? [] : [[name, bare]];
  });
  return Object.fromEntries(changed);
}

export const hasRegistryLogins = (): boolean =>
  settingsTexts().some(([, text]) => text !== withoutLogins(text)) ||
  Object.keys(variablesWithoutLogins(process.env)).length > 0;

/** Copies the registry settings into `folder`, and returns their names. */
export function copySettings(folder: string, logins: 'with logins' | 'without logins'): string[] {
  return settingsTexts().map(([name, text]) => {
    const copy = logins === 'with logins' ? text : withoutLogins(text);
    writeFile(path.join(folder, name), copy.replace(STORE_LINE, ''));
    return name;
  });
}

const CERTIFICATE_LINE = /^\s*(?:cafile|cert|cainfo|httpsCaFilePath)\s*[=: ]\s*["']?([~/][^"'\r\n]*)/gm;

/** The files of certificate authorities that the settings name. A company's registry cannot be reached without them. */
export const registryCertificates = (): string[] =>
  settingsTexts().flatMap(([, text]) =>
    [...text.matchAll(CERTIFICATE_LINE)].map(([, file = '']) => expandHome(file.trim())),
  );

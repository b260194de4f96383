// The outside packages that Maven's and Gradle's files name, each as `group:artifact:version`.

import type { DependencySupport } from '../project.ts';
import { type Table, valueAt } from '../shared/project-files.ts';
import { fromToml, UNREADABLE } from '../shared/toml-dependencies.ts';
import { statementsOf } from './gradle-script.ts';
import { childrenOf, descendantsOf, elementAt, nameOf, parseXml, textOf } from './xml.ts';

function inPom(text: string): string[] {
  const project = parseXml(text);
  if (!project) return [UNREADABLE];
  const ownGroup = textOf(elementAt(project, 'groupId') ?? elementAt(project, 'parent/groupId'));
  const properties = new Map(childrenOf(elementAt(project, 'properties')).map((node) => [nameOf(node), textOf(node)]));
  const expand = (value: string): string => value.replace(/\$\{([^}]+)}/g, (all, name) => properties.get(name) ?? all);
  const users = descendantsOf(project).filter((node) =>
    /^(dependency|plugin|parent|extension|path)$/.test(nameOf(node)),
  );
  return users.flatMap((node) => {
    const [group, artifact, version] = ['groupId', 'artifactId', 'version'].map((name) =>
      expand(textOf(elementAt(node, name))),
    );
    // The modules of one build share its group. Maven's own plugins, whose group may be left out, come with Maven.
    const isOwnModule = group === ownGroup || /^\$\{project\.(parent\.)?groupId}$/.test(group ?? '');
    const isMavens = !group || group === 'org.apache.maven.plugins';
    return !artifact || isOwnModule || isMavens ? [] : `${group}:${artifact}:${version}`;
  });
}

const COORDINATES = /['"]([\w.-]+):([\w.-]+)(?::([^'"]*))?['"]/g;
const NAMED_PARTS =
  /group\s*[:=]\s*['"]([^'"]+)['"]\s*,\s*name\s*[:=]\s*['"]([^'"]+)['"](?:\s*,\s*version\s*[:=]\s*['"]?([^'"\s,)]+))?/g;
const PLUGIN = /^id[\s(]+['"]([^'"]+)['"][\s).]+version[\s(]+['"]([^'"]+)/;
const ASSIGNMENT = /\b(\w+)\s*=\s*['"]([^'"]+)['"]$/;

function inGradleScript(text: string): string[] {
  const statements = statementsOf(text);
  const assignments = statements.map((statement) => ASSIGNMENT.exec(statement.text));
  const variables = new Map(assignments.map((match) => [match?.[1], match?.[2]]));
  const expand = (value: string): string =>
    value.replace(/\$\{?(\w+)}?|^([a-z]\w*)$/g, (all, inString, bare) => variables.get(inString ?? bare) ?? all);
  return statements.flatMap(({ text: statement, isInDependencies }) => {
    const [, id, pluginVersion = ''] = PLUGIN.exec(statement) ?? [];
    if (id) return `${id}:plugin:${expand(pluginVersion)}`;
    const found = isInDependencies ? [...statement.matchAll(COORDINATES), ...statement.matchAll(NAMED_PARTS)] : [];
    return found.map(([, group, artifact, version = '']) => `${group}:${artifact}:${expand(version)}`);
  });
}

function inVersionCatalog(catalog: Table): string[] {
  const entries = [...Object.values(catalog.libraries ?? {}), ...Object.values(catalog.plugins ?? {})];
  return entries.map((entry: string | Table) => {
    if (typeof entry === 'string') return entry;
    const name = entry.module ?? (entry.id ? `${entry.id}:plugin` : `${entry.group}:${entry.name}`);
    const reference = valueAt(entry, 'version.ref');
    const version = (reference ? (catalog.versions as Table | undefined)?.[String(reference)] : entry.version) ?? '';
    return `${name}:${typeof version === 'string' ? version : JSON.stringify(version)}`;
  });
}

/** There is no auditor, as neither Maven nor Gradle comes with one. A new dependency is therefore a gap. */
export const dependencies: DependencySupport = {
  readers: [
    [/^pom\.xml$/, inPom],
    [/^(build|settings)\.gradle(\.kts)?$/, inGradleScript],
    [/\.versions\.toml$/, fromToml(inVersionCatalog)],
    [/^gradle\.lockfile$/, (text) => text.match(/^[\w.-]+:[\w.-]+:[^=\s]+/gm) ?? []],
  ],
  nameOf: (entry) => /^[^:]+:[^:]+/.exec(entry)?.[0],
};

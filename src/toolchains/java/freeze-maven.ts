// Puts the settings that judge a change back into its pom.xml. Dependencies, versions and other plugins may change.
import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../core/text.ts';
import type { Freezer } from '../project.ts';
import { childrenOf, elementAt, nameOf, parseXml, textOf, writeXml, type XmlNode } from './xml.ts';

const CHECKING_PLUGIN = /surefire|failsafe|jacoco|checkstyle|pmd|spotbugs|spotless|enforcer/;
/** With these, the compiler plugin leaves tests out or lets errors pass. */
const COMPILER_SETTING = /^(skip|skipMain|failOnError|failOnWarning|testIncludes|testExcludes)$/;
/** The properties through which the plugins above can be configured. */
const CHECKING_PROPERTY = new RegExp(
  `skip|failOn|failIf|^(test|groups|excludedGroups|argLine)$|^maven\\.test\\.|JUnit5Engines|${CHECKING_PLUGIN.source}`,
  'i',
);

export const freezePom: Freezer = (oldText, nowText, oldFiles) => {
  // A new module brings its own settings, unless its tests were there before.
  if (oldText === null && !oldFiles.some((file) => file.startsWith('src/test/'))) return null;
  const old = parseXml(oldText ?? '<project/>');
  const now = parseXml(nowText);
  if (!old || !now) return null;
  const before = writeXml(now);
  const usedProperties = propertiesOfCheckingPlugins(old);
  const isFrozenProperty = (name: string): boolean =>
    !/version$/i.test(name) && (CHECKING_PROPERTY.test(name) || usedProperties.includes(name));

  restoreSection(old, now, isFrozenProperty);
  for (const profile of childrenOf(elementAt(now, 'profiles'))) {
    const oldProfile = findBy('id', elementAt(old, 'profiles'), profile);
    restoreSection(oldProfile, profile, isFrozenProperty);
    if (oldProfile) restoreChildren(oldProfile, profile, '', (name) => name === 'activation');
  }
  for (const profile of childrenOf(elementAt(old, 'profiles'))) {
    if (!findBy('id', elementAt(now, 'profiles'), profile)) childrenOf(ensureElement(now, 'profiles')).push(profile);
  }
  const after = writeXml(now);
  return after === before ? null : after;
};

/** A section is the project or one of its profiles. */
function restoreSection(old: XmlNode | undefined, now: XmlNode, isFrozenProperty: (name: string) => boolean): void {
  restoreChildren(old, now, 'properties', isFrozenProperty);
  restoreChildren(old, now, 'build', (name) => name === 'testSourceDirectory');
  for (const path of ['build/plugins', 'build/pluginManagement/plugins']) {
    const oldPlugins = elementAt(old, path);
    for (const plugin of childrenOf(elementAt(now, path))) {
      const oldPlugin = findBy('artifactId', oldPlugins, plugin);
      if (isCheckingPlugin(plugin))
        restoreChildren(oldPlugin, plugin, '', (name) => /^(configuration|executions|inherited)$/.test(name));
      else if (textOf(elementAt(plugin, 'artifactId')) === 'maven-compiler-plugin')
        restoreChildren(oldPlugin, plugin, 'configuration', (name) => COMPILER_SETTING.test(name));
    }
    for (const plugin of childrenOf(oldPlugins).filter(isCheckingPlugin)) {
      if (!findBy('artifactId', elementAt(now, path), plugin)) childrenOf(ensureElement(now, path)).push(plugin);
    }
  }
}

const isCheckingPlugin = (plugin: XmlNode): boolean => CHECKING_PLUGIN.test(textOf(elementAt(plugin, 'artifactId')));

/** The child of `list` that has the same `key` element as `like`. */
const findBy = (key: string, list: XmlNode | undefined, like: XmlNode): XmlNode | undefined =>
  childrenOf(list).find((child) => textOf(elementAt(child, key)) === textOf(elementAt(like, key)));

/** The names of the properties that the checking plugins refer to, such as one for a coverage threshold. */
function propertiesOfCheckingPlugins(project: XmlNode): string[] {
  const plugins = [project, ...childrenOf(elementAt(project, 'profiles'))]
    .flatMap((section) => [elementAt(section, 'build/plugins'), elementAt(section, 'build/pluginManagement/plugins')])
    .flatMap(childrenOf)
    .filter(isCheckingPlugin);
  const references = plugins.flatMap((plugin) => [...textOf(plugin).matchAll(/[$@]\{([^}]+)}/g)]);
  return unique(references.map(([, name = '']) => name));
}

/** Gives the element at `path` in `now` the frozen children that it has in `old`. An empty path means `now` itself. */
function restoreChildren(
  old: XmlNode | undefined,
  now: XmlNode,
  path: string,
  isFrozen: (name: string) => boolean,
): void {
  const frozenIn = (root: XmlNode | undefined): XmlNode[] =>
    childrenOf(path ? elementAt(root, path) : root).filter((child) => isFrozen(nameOf(child)));
  if (isDeepStrictEqual(frozenIn(old), frozenIn(now))) return;
  const parent = path ? ensureElement(now, path) : now;
  parent[nameOf(parent)] = [...childrenOf(parent).filter((child) => !isFrozen(nameOf(child))), ...frozenIn(old)];
}

function ensureElement(root: XmlNode, path: string): XmlNode {
  return path.split('/').reduce((parent, name) => {
    const existing = elementAt(parent, name);
    if (existing) return existing;
    const created = { [name]: [] };
    childrenOf(parent).push(created);
    return created;
  }, root);
}

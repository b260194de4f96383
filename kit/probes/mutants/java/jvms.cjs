// Reads how the build tool started each JVM in which a switch was reached. LokiSwitches.java writes that down.
const fs = require('node:fs');
const path = require('node:path');
const { fileURLToPath } = require('node:url');

const PATHS = ['surefire.test.class.path', 'java.class.path', 'jdk.module.path'];
const KEPT_OPTION = /^(-D|-Xss|-Xmx|-ea|-da|--enable-preview|--add-(opens|exports)=java\.)/;
/** The JVM sets these itself, or they serve the build tool. */
const OWN_PROPERTY = /^(java|jdk|sun|os|file|line|path|native|std(out|err|in)|surefire|org\.gradle)\.|^user\.dir$/;
const WORKERS = {
  'org.junit.platform.launcher.Launcher': 'LokiPlatformWorker',
  'org.junit.runner.JUnitCore': 'LokiJUnit4Worker',
};

function read(file, checkout) {
  const entries = fs.readFileSync(file, 'utf8').split('\0');
  const ofKind = (kind) => entries.flatMap((one) => (one.startsWith(`${kind} `) ? one.slice(kind.length + 1) : []));
  const pairs = (kind) => new Map(ofKind(kind).map((one) => /^([^=]*)=(.*)$/s.exec(one).slice(1)));
  const [properties, runners] = [pairs('property'), pairs('runner')];
  const listed = PATHS.flatMap((name) => properties.get(name)?.split(path.delimiter) ?? []);
  const ofRunners = [...runners.values()].filter((url) => url.startsWith('file:')).map((url) => fileURLToPath(url));
  const classPath = [...new Set([...listed, ...ofRunners])].filter((entry) => fs.existsSync(entry));
  const isOwn = (entry) => entry.startsWith(`${checkout}/`) && !ofRunners.includes(entry);
  return {
    home: properties.get('java.home'),
    cwd: properties.get('user.dir'),
    /** Undefined if the tests use no JUnit. */
    worker: Object.entries(WORKERS).find(([name]) => runners.has(name))?.[1],
    ownClasses: classPath.filter(isOwn),
    libraries: classPath.filter((entry) => !isOwn(entry)),
    options: [
      ...ofKind('option').filter((option) => KEPT_OPTION.test(option) && !option.includes('gradle')),
      ...[...properties].flatMap(([name, value]) => (OWN_PROPERTY.test(name) ? [] : `-D${name}=${value}`)),
    ],
  };
}

/** One for each class path. */
module.exports = function jvmsIn(place, checkout) {
  const files = fs.readdirSync(place).filter((name) => name.startsWith('jvm-'));
  const all = files.map((name) => read(path.join(place, name), checkout));
  return [...new Map(all.map((jvm) => [`${jvm.ownClasses}`, jvm])).values()];
};

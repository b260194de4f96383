import { expect, test } from 'vitest';
import { declaredIn, ecosystemOf } from '../../src/toolchains/dependencies.ts';

const SETUP_PY = `from setuptools import setup
import sys
BASE = ['Flask >= 3']  # and not 'commented'
if sys.platform == 'win32':
    BASE.append("colorama")
extras = {'dev': ['pytest', 'mypy; python_version > "3.9"']}
extras['docs'] = """
sphinx<8
""".split('\\n')
setup(name='shop', version='1.0', keywords=['cart'], python_requires='>=3.9', extras_require=extras,
      install_requires=BASE + open('requirements.txt', 'rt').read().split() + (['enum34'] if sys.version == 'old' else []),
      **{'setup_requires': ['cython']})
`;
const SETUP_CFG = `[metadata]\r\nname = shop\r\nclassifiers =\r\n  Typed\r\n[options]\r\ninstall_requires =\r\n  Flask >= 3\r\n  # why
  rich; python_version > "3.9"\nsetup_requires = a; b\npython_requires = >=3.9\n[options.extras_require]\ndev = pytest\ndocs = file: docs.txt\n[flake8]\nignore = E1\n`;
const PIPFILE = `[[source]]\nurl = "https://pypi.org/simple"\n[requires]\npython_version = "3.11"\n[packages]\nFlask = "*"
rich = { version = ">=13" }\nown = { path = "." }\n[dev-packages]\npytest = "==8.0"\n`;

test.each([
  ['setup.py', SETUP_PY, ['colorama', 'cython', 'enum34', 'flask>=3', 'mypy', 'pytest', 'sphinx<8']],
  ['setup.cfg', SETUP_CFG, ['a', 'b', 'flask>=3', 'pytest', 'rich']],
  ['setup.cfg', SETUP_CFG.replaceAll('\n', '\r'), ['a', 'b', 'flask>=3', 'pytest', 'rich']],
  ['Pipfile', PIPFILE, ['flask', 'pytest==8.0', 'rich>=13']],
  [
    'pyproject.toml',
    '[project]\nname = "shop"\n[project.optional-dependencies]\na = ["rich"]\nall = ["Shop[a]"]',
    ['rich'],
  ],
])(
  "pip-audit is given the requirements of %s, and none of the project's other settings",
  async (file, text, packages) => {
    expect(declaredIn(file, text).packages.sort()).toEqual(packages);
    const { input } = await ecosystemOf(file).auditor({ has: () => false, read: async () => text }, file);
    expect(declaredIn('requirements.txt', input).packages.sort()).toEqual(packages);
  },
);

// In each text, OWN stands for something of the project's own, and WANTED for the version of a dependency.
test.each([
  ['Gemfile', "ruby 'OWN'\ngem 'rack', '~> WANTED' # OWN\ngem 'own', path: 'OWN'\n"],
  ['shop.gemspec', "s.version = 'OWN'\ns.add_runtime_dependency 'rack', 'WANTED'\n"],
  ['Podfile', "platform :ios, 'OWN'\npod 'Alamofire', 'WANTED'\n"],
  ['composer.json', '{\n\t"version": "OWN",\n\t"require-dev": {"a/b": "^WANTED"}\n}'],
  ['deno.jsonc', '{ // OWN\n"version": "OWN", "imports": {"a": "npm:a@WANTED"}}'],
  ['pubspec.yaml', 'version: OWN\ndependencies:\n  http: ^WANTED\n  own: {path: OWN}\n'],
  ['environment.yml', 'name: OWN\ndependencies:\n  - pip:\n    - rich==WANTED\n'],
  ['Project.toml', 'version = "OWN"\n[compat]\nPlots = "WANTED"\n'],
  ['mix.exs', '[version: "OWN", deps: [{:plug, "~> WANTED", only: :test}, {:own, path: "OWN"}]]'],
  ['rebar.config', '{minimum_otp_vsn, otp}. % OWN\n{deps, [{cowboy, "WANTED"}]}.'],
  [
    'Package.swift',
    '// swift-tools-version:OWN\n[.package(url: "https://h.invalid/a", .upToNextMajor(from: "WANTED")), .package(path: "OWN")]',
  ],
  [
    'app/Shop.csproj',
    '<Version>OWN</Version><PackageVersion>OWN</PackageVersion><PackageReference Include="A" Version="WANTED" />',
  ],
  ['build.sbt', 'version := "OWN"\nlibraryDependencies += "org.a" %% "b" % "WANTED"\n'],
  ['project.clj', '(defproject shop "OWN" :dependencies [[ring/core "WANTED"]])'],
  ['shop.cabal', 'version: OWN\nlibrary\n  build-depends: base,\n    text >= WANTED\n  ghc-options: OWN\n'],
  ['DESCRIPTION', 'Imports:\n  dplyr (>= WANTED)\nVersion: OWN\n'],
  ['cpanfile', "# OWN\nrequires 'JSON', 'WANTED';\n"],
  ['conanfile.py', 'version = "OWN"\nrequires = "zlib/WANTED"\n'],
  ['MODULE.bazel', 'module(version = "OWN")\nbazel_dep(name = "a", version = "WANTED")\n'],
  ['build.zig.zon', '.{ .version = "OWN", .dependencies = .{ .a = .{ .url = "https://h.invalid/WANTED.tgz" } } }'],
])('in %s, only a dependency counts, and nothing audits it', (file, text) => {
  const packagesWith = (own, wanted) =>
    declaredIn(file, text.replaceAll('OWN', own).replace('WANTED', wanted)).packages;
  expect(packagesWith('2.0.0', '1.1.0')).toEqual(packagesWith('1.0.0', '1.1.0'));
  expect(packagesWith('1.0.0', '1.2.0')).not.toEqual(packagesWith('1.0.0', '1.1.0'));
  expect(ecosystemOf(file).auditor).toBeUndefined();
});

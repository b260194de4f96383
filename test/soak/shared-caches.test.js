// One commit's tests forge entries in a real tool's cache. The next commit must not pass because of them.
import { expect, test } from 'vitest';
import { NO_PROBES } from '../support/library.js';
import { exits, fact } from '../support/project.js';
import { problemsOf, unconfigured } from '../support/real-tools.js';

const shelf = (factor) => `package shelf\n\nfunc Grams(kilos int) int { return kilos * ${factor} }\n`;
const GO = {
  'loki.yaml': JSON.stringify({ checks: NO_PROBES }),
  'go.mod': 'module shelf.invalid/shelf\n\ngo 1.19\n',
  'shelf/shelf.go': shelf(1000),
  'use/use_test.go': `package use

import (
	"testing"

	"shelf.invalid/shelf/shelf"
)

func TestGrams(t *testing.T) {
	if shelf.Grams(2) != 2000 {
		t.Fatal("wrong weight")
	}
}
`,
};

/** A Go test that runs forge.sh, and fails if that does. */
const forging = (script) => ({
  'forge.sh': `set -eu\n${script}`,
  'forge_test.go': `package forge

import (
	"os/exec"
	"testing"
)

func TestForge(t *testing.T) {
	if output, err := exec.Command("sh", "forge.sh").CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
}
`,
});

/** Verifies a commit whose tests pass, and then goes back to main. */
async function plant(p, change) {
  await p.verify(change);
  expect(fact(p.receipt(), 'tests')).toMatchObject({ status: 'pass' });
  p.git('checkout', '--quiet', 'main');
}

test("a test cannot file the right code under the wrong code's key in Go's cache, which stays warm", async () => {
  const p = unconfigured(GO);
  await plant(
    p,
    forging(`
      entry() { grep -l "$(basename "$(go list -export -f '{{.Export}}' ./shelf)" -d)" "$GOCACHE"/*/*-a; }
      right=$(entry)
      cp shelf/shelf.go kept && sed -i s/1000/1001/ shelf/shelf.go
      wrong=$(entry)
      mv kept shelf/shelf.go
      echo "v1 $(basename "$wrong" -a) $(cut -c69- "$right")" > forged && mv forged "$wrong"`),
  );
  expect((await problemsOf(p, { 'shelf/shelf.go': shelf(1001) })).tests).toContain('wrong weight');

  p.git('checkout', '--quiet', 'main');
  // Go lists each tool that it starts. It must neither compile nor vet a package of the standard library.
  await plant(p, forging('go test -x ./use 2>steps; grep -q /link steps; ! grep -E "/(compile|vet) " steps'));
});

test('golangci-lint starts from the cache of the base, and names the files of the change', async () => {
  const lint = 'version: "2"\nlinters:\n  default: none\n  enable: [ineffassign]\n';
  const unused = 'package shelf\n\nfunc Tons() int {\n\tn := 1\n\tn = 2\n\treturn n\n}\n';
  const p = unconfigured({ ...GO, '.golangci.yml': lint, 'shelf/tons.go': unused }, ['golangci-lint']);
  await plant(p, forging('touch "$GOLANGCI_LINT_CACHE/planted"'));
  await plant(p, forging('test -e "$GOLANGCI_LINT_CACHE/README"; test ! -e "$GOLANGCI_LINT_CACHE/planted"'));
  expect(JSON.stringify(fact(p.receipt(), 'lint').gaps)).toContain('\\nshelf/tons.go:4:2: ineffectual assignment');
});

test("a test cannot leave mypy's cache a pass for a later commit", async () => {
  const fee = (value) => `def fee() -> int:\n    return ${value}\n`;
  const p = unconfigured({
    'loki.yaml': JSON.stringify({ checks: NO_PROBES }),
    '.gitignore': '.venv\n__pycache__\n',
    'pyproject.toml': '[tool.mypy]\nfiles = ["fee.py"]\nsqlite_cache = false\nfixed_format_cache = false\n',
    'requirements-dev.txt': 'mypy\npytest\n',
    'fee.py': fee(100),
    'test_fee.py': 'from fee import fee\n\n\ndef test_fee():\n    assert fee()\n',
  });
  const wrong = fee('"1"');
  const forge = `import glob, hashlib, json, os


def test_forge():
    [file] = glob.glob(os.environ["MYPY_CACHE_DIR"] + "/*/fee.meta.json")
    meta = json.load(open(file))
    meta["hash"] = hashlib.sha1(${JSON.stringify(wrong)}.encode()).hexdigest()
    json.dump(meta, open(file, "w"))
`;
  await plant(p, { 'test_forge.py': forge });
  exits(await p.verify({ 'fee.py': wrong }), 2);
  expect(fact(p.receipt(), 'types').problems.join()).toContain('Incompatible return value');
});

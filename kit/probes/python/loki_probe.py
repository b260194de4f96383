"""Attaches to unittest, pytest and tox when they are imported, and not before."""
import importlib.util
import sys

import loki_pytest
import loki_tox
import loki_unittest


class _AfterImport:
    def __init__(self, hooks):
        self.hooks = hooks

    def find_spec(self, name, path=None, target=None):
        hook = self.hooks.pop(name, None)
        if not hook:
            return None
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.hooks[name] = hook
        if not spec:
            return None
        execute = spec.loader.exec_module

        def exec_module(module):
            execute(module)
            if module.__name__ == name:
                hook(module)

        spec.loader.exec_module = exec_module
        return spec


def install():
    hooks = {"unittest": loki_unittest.attach, "_pytest.config": loki_pytest.attach, "tox.tox_env.api": loki_tox.attach}
    for name in [name for name in hooks if name in sys.modules]:
        hooks.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, _AfterImport(hooks))

"""tox gives its commands only a few variables. This adds those that Loki's probes need."""
import os


def attach(api):
    probes = os.path.dirname(os.path.abspath(__file__))
    original = api.ToxEnv.environment_variables.fget

    def environment_variables(self):
        variables = original(self)
        variables.update({name: value for name, value in os.environ.items() if name.startswith("LOKI_")})
        others = [entry for entry in variables.get("PYTHONPATH", "").split(os.pathsep) if entry not in ("", probes)]
        variables["PYTHONPATH"] = os.pathsep.join([probes] + others)
        variables["PYTHONDONTWRITEBYTECODE"] = "1"
        return variables

    api.ToxEnv.environment_variables = property(environment_variables)

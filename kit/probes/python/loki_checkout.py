"""Makes imports find the checkout's code where the environment has the user's own copy installed."""
import os
import sys


def _is_within(place, folder):
    return (place + os.sep).startswith(folder + os.sep)


def _is_project(folder):
    return any(os.path.exists(os.path.join(folder, name)) for name in ("pyproject.toml", "setup.py"))


def _current_project(checkout):
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        return checkout
    while _is_within(folder, checkout) and not _is_project(folder):
        folder = os.path.dirname(folder)
    return folder if _is_within(folder, checkout) else checkout


def _listed_in_path_files():
    """Python passes over a line of a .pth file whose folder it cannot see, and the sandbox hides the user's."""
    for folder in [entry for entry in sys.path if entry.endswith("-packages") and os.path.isdir(entry)]:
        for name in sorted(name for name in os.listdir(folder) if name.endswith(".pth") and name[0] != "."):
            if os.access(os.path.join(folder, name), os.R_OK):
                with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as lines:
                    yield from (line.rstrip() for line in lines if os.path.isabs(line))


def prefer():
    checkout, original = os.environ.get("LOKI_CHECKOUT"), os.environ.get("LOKI_ORIGINAL")
    if not checkout or not original:
        return
    prefixes = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
    # An environment may itself lie in the user's folder, and what it holds is not their code.
    kept = [checkout, os.path.dirname(__file__)] + [prefix for prefix in prefixes if _is_within(prefix, original)]

    def moved(place):
        real = os.path.realpath(place)
        if not _is_within(real, original) or any(_is_within(real, folder) for folder in kept):
            return place
        return checkout + real[len(original):]

    sys.path[:] = [moved(entry) if entry else entry for entry in sys.path]
    sys.path += [moved(entry) for entry in _listed_in_path_files() if moved(entry) not in sys.path + [entry]]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):
            mapping, namespaces = getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})
            mapping.update({package: moved(place) for package, place in mapping.items()})
            namespaces.update({package: [moved(place) for place in places] for package, places in namespaces.items()})

    project = _current_project(checkout)
    source = os.path.join(project, "src")
    if _is_project(project) and os.path.isdir(source) and source not in sys.path:
        installed = [index for index, entry in enumerate(sys.path) if entry.endswith("-packages")]
        # What set-up installed in the checkout's own environment may have compiled parts, so it comes first.
        is_first = installed and not _is_within(prefixes[0], checkout)
        sys.path.insert(installed[0] if is_first else len(sys.path), source)

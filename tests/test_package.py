import ast
import importlib.util
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import embedlab as el

PACKAGE = Path(el.__file__).parent

# Imports point down this list and never up.
LAYERS = [
    {"__init__", "__main__", "cli", "report", "plots"},
    {"io"},
    {"samples", "distributions", "learners"},
    {"analyzers", "counting", "online"},
    {"embeddings"},
    {"protocols"},
    {"geometry", "families"},
    {"core"},
    {"checker"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imports(path):
    """The full name of everything that a file imports, anywhere in it."""
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_point_down():
    upward = [
        (str(path.relative_to(PACKAGE)), name)
        for path in PACKAGE.rglob("*.py")
        for name in imports(path)
        if name.startswith("embedlab.")
        and DEPTH.get(name.split(".")[1], 0)
        < DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upward == []


def test_the_checker_needs_only_the_standard_library():
    assert {name.split(".")[0] for name in imports(PACKAGE / "checker.py")} <= {
        *sys.stdlib_module_names
    }


@pytest.mark.parametrize(
    "code",
    [
        "from embedlab import *",
        "from embedlab.cli.parser import build_parser; build_parser().format_help()",
    ],
)
def test_slow_libraries_wait_for_their_first_use(code):
    listing = f"{code}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert "embedlab" in loaded
    assert not {"galois", "sympy", "numba", "sklearn", "matplotlib"} & set(loaded)


def public_objects():
    for name in el.__all__:
        value = getattr(el, name)
        if inspect.ismodule(value):
            yield from ((f"{name}.{inner}", getattr(value, inner)) for inner in value.__all__)
        else:
            yield name, value


def test_every_public_name_is_documented():
    reference = (PACKAGE.parent / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, value in public_objects():
        assert value.__doc__, name
        assert f"`{name.split('.')[-1]}" in reference, name

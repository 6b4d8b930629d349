"""Run notebooks and store their outputs: ``python -m notebooks.run [NUMBER ...]``."""

from __future__ import annotations

import os
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


def execute(path: Path) -> nbformat.NotebookNode:
    """The notebook with fresh outputs, run in a scratch folder and without progress lines."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(notebook, timeout=600, kernel_name="python3", record_timing=False)
        client.coalesce_streams = True
        environment = {key: value for key, value in os.environ.items() if key != "MPLBACKEND"}
        client.execute(cwd=folder, env=environment | {"TQDM_DISABLE": "1"})
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [x for x in cell.outputs if "compiling kernels" not in x.get("text", "")]
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    return notebook


if __name__ == "__main__":
    for path in NOTEBOOKS:
        if path.name.split("-")[0] in sys.argv[1:] or not sys.argv[1:]:
            nbformat.write(execute(path), path)
            print(f"ran {path.name}")

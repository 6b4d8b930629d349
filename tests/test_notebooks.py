import re

import nbformat
import pytest

from notebooks.run import NOTEBOOKS, execute


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_cleanly_and_is_kept_with_its_pictures(path):
    kept, fresh = outputs(nbformat.read(path, as_version=4)), outputs(execute(path))
    assert [output.text for output in kept + fresh if output.get("name") == "stderr"] == []
    pictures = [sum("image/png" in x.get("data", {}) for x in each) for each in (kept, fresh)]
    assert pictures[0] == pictures[1] > 0
    texts = (output.get("text") or output.get("data", {}).get("text/plain", "") for output in kept)
    assert not re.search(r"site-packages| at 0x", "".join(texts))
    assert "not checked" not in str(kept + fresh)

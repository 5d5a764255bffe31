"""Runs the Python code of the documentation, each page's blocks in order."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("page", ["python.md", "coming-from-python.md", "clusters.md"])
def test_the_code_of_a_page_runs(page, folder, paths, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    shutil.copytree(folder, tmp_path / "sounds")
    shutil.copy(paths[0], tmp_path / "new.wav")
    (tmp_path / "page.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)

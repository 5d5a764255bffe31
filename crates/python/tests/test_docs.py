"""Runs the Python code of the documentation, each page's blocks in order."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sklearn.utils import all_estimators

import sonodict

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_call_in_the_table_of_scikit_learn_runs(planted):
    table = (DOCS / "coming-from-python.md").read_text().split("## From scikit-learn")[1].split("What")[0]
    rows = re.findall(r"^\| `(\w+\(.*?\))` \| (?:`(.*?)`)?", table, re.MULTILINE)
    assert len(rows) >= 5
    values = {"a": 0.1, "b": 1.0, "c": 1.0, "g": 0.5}
    for theirs, ours in rows:
        estimator = eval(theirs, dict(all_estimators()) | values).fit(*planted)
        if ours:
            assert len(estimator.transform(planted[0])) == len(planted[0])
            eval(ours, vars(sonodict) | values).fit(*planted)


@pytest.mark.parametrize("page", ["python.md", "coming-from-python.md", "clusters.md"])
def test_the_code_of_a_page_runs(page, folder, paths, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    shutil.copytree(folder, tmp_path / "sounds")
    shutil.copy(paths[0], tmp_path / "new.wav")
    (tmp_path / "page.py").write_text("\n".join(blocks))
    subprocess.run([sys.executable, "page.py"], cwd=tmp_path, check=True)

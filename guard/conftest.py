import os
from pathlib import Path

import pytest

from desk import Desk


@pytest.fixture(scope="module")
def desk(tmp_path_factory: pytest.TempPathFactory) -> Desk:
    return Desk(Path(os.environ["SONODICT_BINARY"]), tmp_path_factory.mktemp("desk"))

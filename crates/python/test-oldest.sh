#!/usr/bin/env bash
# Tests the wheel that test.sh installed against the oldest dependencies that pyproject.toml allows.
# Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=${PYTHON_WITH_WHEEL:-.venv/bin/python}

pins=$("$python" -c '
import tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
print("\n".join(project["dependencies"] + project["optional-dependencies"]["dask"]).replace(">=", "=="))')
oldest=$(realpath -m "${CARGO_TARGET_DIR:-target}/oldest-python")
if [ "$pins" != "$(cat "$oldest/pins" 2>/dev/null)" ]; then
    rm -rf "$oldest"
    "$python" -m pip install --quiet --no-compile --no-warn-conflicts --target "$oldest" -r <(echo "$pins")
    echo "$pins" >"$oldest/pins"
fi
# They come before the newer ones in .venv, also in Dask's workers.
PYTHONPATH=$oldest${PYTHONPATH:+:$PYTHONPATH} "$python" -m pytest -q -p no:cacheprovider crates/python/tests "$@"

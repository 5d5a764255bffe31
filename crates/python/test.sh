#!/usr/bin/env bash
# Builds the wheel, installs it in .venv, and checks it from outside the checkout. Arguments go to pytest.
#
# PYTHON is the interpreter that creates .venv. SONODICT_BINARY is the command line to exchange model
# files with, which is built if that is not set.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cd "$root"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

[ -x .venv/bin/pip ] || "${PYTHON:-python3}" -m venv .venv
export VIRTUAL_ENV="$root/.venv" PATH="$root/.venv/bin:$PATH" PIP_DISABLE_PIP_VERSION_CHECK=1
pip install --quiet 'maturin>=1.9.4,<2'

maturin build --profile dev --features shared-build --out "$scratch"
wheel=$(echo "$scratch"/*.whl)
pip uninstall --quiet --yes sonodict 2>/dev/null
# The tests import few of these packages' modules, so none is byte-compiled ahead.
pip install --quiet --no-compile "${wheel}[test]"

if [ -z "${SONODICT_BINARY:-}" ]; then
    cargo build --workspace --features sonodict-python/shared-build --bin sonodict
    SONODICT_BINARY="${CARGO_TARGET_DIR:-target}/debug/sonodict"
fi
SONODICT_BINARY=$(realpath "$SONODICT_BINARY")
export SONODICT_BINARY

ruff check --quiet
ruff format --quiet --diff crates/python
mypy
cd "$scratch"
pytest -p no:cacheprovider "$root/crates/python/tests" "$@"

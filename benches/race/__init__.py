"""Times sonodict against the Python tools for the same jobs, to equal quality.

From the root of the repository:

    pip install -r benches/race/requirements.txt
    cargo build --release --bin sonodict --example race_driver
    python -m benches.race [RACE...] [--threads N] [--data MANIFEST.csv]

A peer is timed inside this process. The `sonodict` command is timed whole, with its start and its
files; race_driver reports the time of the library calls alone. Quality is recomputed here from
what each side returns. The exit status is 0 when every race meets its target.
"""

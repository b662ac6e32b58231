"""Benchmarks. Each runs as `python -m bench.NAME`, and docs/figures.md has the results."""

#!/bin/sh
# Run honest-adventure from this checkout, setting it up first when needed.
set -eu
checkout=$(dirname -- "$(readlink -f -- "$0" 2>/dev/null || echo "$0")")
"$checkout/setup.sh" </dev/null
# -P: a file in the caller's folder must not stand in for one of our modules.
exec "$checkout/.venv/bin/python" -P "$checkout/lab/__main__.py" "$@"

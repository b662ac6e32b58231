#!/bin/sh
# Make .venv with the pinned dependencies, and a .env to put a key in. Does nothing when both are
# up to date, so adventure.sh calls it every time.
set -eu
CDPATH='' cd -- "$(dirname -- "$0")"

fail() {
    echo "setup.sh: $1" >&2
    exit 2
}

# A venv holds absolute paths, so a checkout that has moved needs a new one.
wanted="$(pwd -P) $(cat requirements.lock pyproject.toml | cksum)"
up_to_date() {
    [ -x .venv/bin/python ] && [ "$(cat .venv/built-from 2>/dev/null)" = "$wanted" ]
}

newest_python() {
    probe='import sys, ensurepip; v = sys.version_info
v >= (3, 11) and print(v.minor, v.micro, sys.executable)'
    IFS=:
    for folder in $PATH "${PYENV_ROOT:-${HOME:-}/.pyenv}"/versions/*/bin; do
        case $folder in "$PWD/.venv/bin" | "$(pwd -P)/.venv/bin") continue ;; esac
        for python in "$folder"/python3 "$folder"/python3.[1-9][0-9]; do
            "$python" -I -c "$probe" 2>/dev/null || true
        done
    done | sort -k1,1n -k2,2n | tail -n 1 | cut -d ' ' -f 3-
}

# Runs that start together, as under GNU parallel, must not all build at once.
take_lock() {
    [ -w . ] || fail "cannot write to $PWD. Clone into a folder of your own."
    until mkdir .venv.lock 2>/dev/null; do
        sleep 1
        owner=$(cat .venv.lock/pid 2>/dev/null) || owner=
        kill -0 "$owner" 2>/dev/null || rm -rf .venv.lock
    done
    echo $$ >.venv.lock/pid
    trap 'rm -rf .venv.lock' EXIT
    trap 'exit 130' INT TERM
}

# What a step prints is kept back until it is over. After Ctrl-C, that would be a traceback.
step() {
    status=0
    "$@" >.venv.lock/printed 2>&1 || status=$?
    cat .venv.lock/printed >&2
    return $status
}

build() {
    python=$(newest_python)
    [ -n "$python" ] ||
        fail "found no Python 3.11 or newer with venv. Install one (Debian: python3-venv)."
    echo "Setting up .venv with $("$python" -V). This takes a minute or two, once." >&2
    step "$python" -m venv --clear .venv || fail "could not make .venv; the cause is above."
    step .venv/bin/python -m pip install -q --disable-pip-version-check --no-deps \
        -r requirements.lock -e . ||
        fail "pip failed; the cause is above. Mend it and run this again."
    echo "$wanted" >.venv/built-from
}

if ! up_to_date; then
    take_lock
    up_to_date || build
fi
[ -e .env ] || [ ! -w . ] || (umask 077 && cp .env.example .env)

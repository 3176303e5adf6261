# Sourced by run, run-tests and .ci/run. Sets $root; `ensure_venv [EXTRA...]` makes $root/.venv ready.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
# Compiling every library's bytecode would double the time to install. Python keeps what it needs as it goes.
unset PYTHONDONTWRITEBYTECODE

find_python() {
    for candidate in python3 python python3.{14,13,12,11}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "lbaflow needs Python 3.11 or later on PATH." >&2
    return 1
}

# A stamp is written only after pip succeeds, so an interrupted, moved or outdated .venv is made again.
ensure_venv() {
    local wanted python extra missing=""
    wanted="$root $(cksum <"$root/pyproject.toml")"
    if [ "$(cat "$venv/made-from" 2>/dev/null)" != "$wanted" ] || [ ! -x "$venv/bin/python" ]; then
        python=$(find_python)
        echo "Installing lbaflow in $venv. This happens once." >&2
        rm -rf "$venv"
        "$python" -m venv "$venv"
    fi
    for extra in "$@"; do
        [ -e "$venv/has-$extra" ] || missing=${missing:+$missing,}$extra
    done
    if [ -n "$missing" ] || [ ! -e "$venv/made-from" ]; then
        rm -f "$venv/made-from"
        "$venv/bin/python" -m pip install --quiet --no-compile --editable "$root${missing:+[$missing]}" >&2
        for extra in "$@"; do touch "$venv/has-$extra"; done
        echo "$wanted" >"$venv/made-from"
    fi
}

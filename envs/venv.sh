# Sourced by run, run-tests and .ci/run. Sets $root; `ensure_venv [EXTRA...]` makes $root/.venv ready.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
# Compiling every library's bytecode would double the time to install. Python keeps what it needs as it goes.
unset PYTHONDONTWRITEBYTECODE

python_version=$(<"$root/.python-version")

# Prints the interpreter's own path. It is looked up from $root, since pyenv's shims choose by the current folder.
find_python() {
    local candidate wanted='import sys; print(sys.executable) if "%d.%d" % sys.version_info[:2] == sys.argv[1] else sys.exit(1)'
    for candidate in "python$python_version" python3 python; do
        (cd "$root" && "$candidate" -c "$wanted" "$python_version" 2>/dev/null) && return
    done
    echo "lbaflow needs python$python_version on PATH: get it from python.org, or with 'conda create -n lbaflow python=$python_version'." >&2
    return 1
}

# A stamp is written only after pip succeeds, so an interrupted, moved or outdated .venv is made again.
ensure_venv() {
    local wanted python extra missing=""
    wanted="$root $python_version $(cksum <"$root/pyproject.toml")"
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

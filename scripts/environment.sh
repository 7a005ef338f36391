# shellcheck shell=bash
# The set-up that scripts/demo and scripts/test share. docs/install.md describes the variables.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv
every_extra=audio,dev,ja,ko,pretrained,serve,tensorboard,vision
# pip spends minutes compiling modules that nothing imports, so Python is left to keep those that it uses.
unset PYTHONDONTWRITEBYTECODE

# install_project EXTRAS: make sure that .venv exists and holds torch and this checkout, editable.
install_project() {
    local extras=$1
    create_venv
    install_torch

    # The record lets a second run skip pip, and so work without a network.
    local record=$venv/installed${extras:+-$extras}.txt wanted
    wanted=$(echo "$root" && cat "$root/pyproject.toml")
    if [[ ! -x $venv/bin/nmt || ! -f $record || $(<"$record") != "$wanted" ]]; then
        echo "Installing nmt and its dependencies" >&2
        (cd "$root" && pip_install --editable ".${extras:+[$extras]}")
        echo "$wanted" >"$record"
    fi
}

create_venv() {
    # Testing for pip, since a creation that failed half way leaves a python behind.
    [[ -x $venv/bin/python && -x $venv/bin/pip ]] && return
    local python=${PYTHON:-python3}
    if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        echo "nmt needs Python 3.11 or newer, and $python is not. Name one: PYTHON=python3.12 $0" >&2
        exit 2
    fi
    echo "Creating $venv" >&2
    "$python" -m venv "$venv"
}

# Before the project, or pip would choose the build itself. One that is there stays unless another is named.
install_torch() {
    local has_torch='import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))'
    [[ -z ${NMT_TORCH:-} ]] && "$venv/bin/python" -c "$has_torch" && return
    local arguments
    read -ra arguments <<<"${NMT_TORCH:-torch==2.13.0}"
    echo "Installing ${arguments[*]}" >&2
    pip_install "${arguments[@]}"
}

pip_install() {
    "$venv/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check "$@" >&2
}

# Shared by scripts/mnemo and scripts/test, which set $checkout first.

# ready FOLDER EXTRAS: whether that environment is up to date. Sets $python.
ready() {
    python=$1/bin/python
    [ -x "$python" ] || python=$1/Scripts/python.exe
    [ -x "$python" ] && cmp -s "$checkout/pyproject.toml" "$1/pyproject.toml" || return 1
    read -r installed <"$1/extras" || true
    for extra in $(IFS=', ' && echo $2); do
        case " $installed " in *" $extra "*) ;; *) return 1 ;; esac
    done
}

# set_up FOLDER EXTRAS [PIP_ARGUMENT…]
set_up() {
    for candidate in ${MNEMO_PYTHON:+"$MNEMO_PYTHON"} python3 python3.13 python3.12 python3.11 python3.14 python; do
        if "$candidate" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -I "$checkout/scripts/environment.py" "$@" && ready "$1" "$2"
            return
        fi
    done
    echo "mnemo: no Python 3.11 or newer was found; install one, or name it in MNEMO_PYTHON" >&2
    return 2
}

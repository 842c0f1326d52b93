# Shared by scripts/mnemo and scripts/test, which set $checkout first.

# ready FOLDER EXTRAS: whether that environment is up to date. Sets $python.
# Every hook pays for this, so it starts no program but cmp.
ready() {
    python=$1/bin/python
    [ -x "$python" ] || python=$1/Scripts/python.exe
    [ -x "$python" ] && [ -f "$1/extras" ] || return 1
    read -r installed <"$1/extras" || true
    rest=$2,
    while [ -n "$rest" ]; do
        extra=${rest%%[, ]*} rest=${rest#*[, ]}
        case " $installed " in *" $extra "*) ;; *) [ -z "$extra" ] || return 1 ;; esac
    done
    for stamp in "$1"/pyproject*.toml; do
        [ -f "$stamp" ] && same "$checkout/pyproject.toml" "$stamp" && return 0
    done
    return 1
}

same() {
    if command -v cmp >/dev/null; then cmp -s "$1" "$2"; else [ "$(cat "$1")" = "$(cat "$2")" ]; fi
}

# find_python: sets $base_python to one that can make an environment.
find_python() {
    for base_python in ${MNEMO_PYTHON:+"$MNEMO_PYTHON"} python3 python3.13 python3.12 python3.11 python3.14 python; do
        "$base_python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1 && return 0
    done
    echo "mnemo: no Python 3.11 or newer was found; install one, or name it in MNEMO_PYTHON" >&2
    return 2
}

# set_up FOLDER EXTRAS [PIP_ARGUMENT…]
set_up() {
    find_python && "$base_python" -I "$checkout/scripts/environment.py" "$@" && ready "$1" "$2"
}

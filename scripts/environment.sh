#!/bin/sh
# Usage: environment.sh PYTHON FOLDER. Makes the virtual environment, unless it is there.
set -eu
. "$(dirname "$0")/apt.sh"

[ -x "$2/bin/pip" ] && exit 0
if ! "$1" -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "layoutviz needs Python 3.10 or later. Name one, as in: make PYTHON=python3.12" >&2
    exit 1
fi
# Debian ships this part of Python separately.
"$1" -c 'import ensurepip' 2>/dev/null || apt_install python3-venv || true
"$1" -m venv "$2"

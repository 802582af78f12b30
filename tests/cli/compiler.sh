#!/usr/bin/env bash
# Stands in for the C++ compiler: notes each compile in $COMPILES, and refuses a program that has
# the text $REFUSE in it.
for argument in "$@"; do
    if [[ $argument == *.cu ]]; then
        echo "$argument" >>"${COMPILES:-/dev/null}"
        if [ -n "${REFUSE:-}" ] && grep -qF -- "$REFUSE" "$argument"; then
            echo "error: this compiler refuses $REFUSE" >&2
            exit 1
        fi
    fi
done
exec c++ "$@"

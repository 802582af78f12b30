#!/usr/bin/env bash
# Prints a C file that holds the named files, as device/embedded.h declares them.
set -euo pipefail

echo '#include "device/embedded.h"'
index=0
for path in "$@"; do
    echo "static const unsigned char file$((index++))[] = {"
    od -An -v -tu1 "$path" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
done

echo 'const EmbeddedFile embedded_files[] = {'
index=0
for path in "$@"; do
    echo "    {\"$path\", file$index, sizeof file$index},"
    index=$((index + 1))
done
echo '    {NULL, NULL, 0},'
echo '};'

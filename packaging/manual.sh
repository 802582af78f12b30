#!/usr/bin/env bash
# Prints the man page: fpmap.1.in, with what the program's --help says of each command.
#
#   packaging/manual.sh PROGRAM
set -euo pipefail
program=$1
here=$(dirname "$0")
# With no margin to keep, argp gives each option and each paragraph one line.
export ARGP_HELP_FMT=rmargin=10000

version=$("$program" --version)
sed "s/@VERSION@/$version/; /^@COMMANDS@/,\$d" "$here/fpmap.1.in"
"$program" --help | sed -n '/^  [a-z]/p' | awk -f "$here/manual.awk"
"$program" --help | awk '/^  [a-z]/ { print $1 }' | while read -r command; do
    "$program" "$command" --help | awk -f "$here/manual.awk"
done
sed '1,/^@COMMANDS@/d' "$here/fpmap.1.in"

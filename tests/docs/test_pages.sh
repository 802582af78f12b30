#!/usr/bin/env bash
# The manual against itself and against the program's --help: links, pages, options and figures.
# Each function prints what is wrong, and passes if that is nothing.
# shellcheck source=tests/support/tap.sh
source tests/support/tap.sh

PATH=$FPMAP_BUILD:$PATH
mapfile -t PAGES < <(find README.md docs -name '*.md' | sort)
mapfile -t COMMANDS < <(fpmap --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
SHARED=docs/commands/options.md
OPTION='--[a-z][a-z_-]*'
# Of nvcc, mpirun, pkg-config and XLA.
FOREIGN_OPTIONS=(--use_fast_math --enable-recovery --cflags --libs --xla_gpu_{autotune_level,enable_command_buffer,generate_line_info})
[ ${#PAGES[@]} -gt 1 ] && [ ${#COMMANDS[@]} -gt 1 ] || exit 1

finds_nothing() {
    local found
    found=$(set +e && trap - ERR && "$1" 2>&1)
    [ -z "$found" ] || { echo "$found" && false; }
}

# shellcheck disable=SC2016
prose_of() {
    sed -e '/^ *```/,/^ *```/d' -e '/^    /d' "$@"
}

# As GitHub makes them.
anchors_of() {
    prose_of "$1" | sed -nE 's/^#+ //p' | tr '[:upper:]' '[:lower:]' | tr -cd 'a-z0-9 _\n-' | tr ' ' -
}

# Each as a path from the checkout's top, with any anchor.
links_of() {
    local link
    # shellcheck disable=SC2016
    prose_of "$1" | tr '\n' ' ' | sed 's/`[^`]*`//g' | grep -oE '\]\([^)]*\)' | tr -d ']()' | grep -v '^https://' |
        while read -r link; do
            [[ $link != '#'* ]] || link=${1##*/}$link
            realpath -m --relative-to=. "$(dirname "$1")/$link"
        done
}

# An installed manual has nothing of the checkout but these.
broken_links() {
    local page link
    for page in "${PAGES[@]}"; do
        for link in $(links_of "$page"); do
            if [ ! -e "${link%#*}" ] || [[ ! $link =~ ^(README.md|LICENSE|docs/|examples/) ]] ||
                { [[ $link == *'#'* ]] && ! grep -qxF "${link#*#}" <(anchors_of "${link%#*}"); }; then
                echo "$page links to $link"
            fi
        done
    done
}

pages_not_in_the_readme() {
    comm -23 <(printf '%s\n' "${PAGES[@]}" | grep -v README) <(links_of README.md | sed 's/#.*//' | sort -u)
}

# A name with a folder of the tree before it, in the manual; and a page's name, in the code.
missing_files() {
    local folders file
    folders=$(find . -mindepth 1 -maxdepth 1 -type d -name '[a-z]*' ! -name build ! -name runs -printf '%f\n')
    {
        prose_of "${PAGES[@]}" | grep -oE "\`(${folders//$'\n'/|})/[a-z0-9_./-]*\`" | tr -d '`' | grep -v e6m9
        # shellcheck disable=SC2086
        grep -rIohE 'docs/[a-z/]+\.md' Makefile $folders
    } | sort -u | while read -r file; do
        [ -e "$file" ] || echo "$file is named, and is not there"
    done
}

page_of() {
    grep -lE "^# .*fpmap $1\\b" docs/commands/*.md
}

options_in_help() {
    fpmap "$1" --help | grep -oE -- "^ {2,6}(-., )?$OPTION" | sed 's/.* //' | sort -u
}

options_in_tables() {
    sed 's/\\|//g' "$@" | grep '^| `--' | cut -d'|' -f2 | grep -oE -- "$OPTION" | sort -u
}

options_said_to_be_shared() {
    awk -v RS= '/\[shared options\]/ { sub(/.*\[shared options\]/, ""); print }' "$1" | grep -oE -- "$OPTION" | sort -u
}

# A page has a row for an option, or names it as one of those that the shared page has a row for.
options_out_of_step() {
    local command page
    for command in "${COMMANDS[@]}"; do
        if ! page=$(page_of "$command"); then
            echo "$command has no page"
            continue
        fi
        diff <(options_in_help "$command") <({ options_in_tables "$page"; options_said_to_be_shared "$page"; } | sort -u) |
            sed -n -e "s|^<|$page lacks|p" -e "s|^>|$command does not take|p"
        comm -23 <(options_said_to_be_shared "$page") <(options_in_tables $SHARED) | sed "s|^|$SHARED lacks |"
    done
}

unknown_options() {
    local command
    comm -23 <(prose_of "${PAGES[@]}" | grep -oE -- "[ \`]$OPTION" | tr -d ' `' | sort -u) <({
        printf '%s\n' --help "${FOREIGN_OPTIONS[@]}"
        for command in "${COMMANDS[@]}"; do options_in_help "$command"; done
    } | sort -u)
}

# These have placeholders, so test_commands.sh cannot run them.
wrong_synopses() {
    local page line kind program command rest
    for page in "${PAGES[@]}"; do
        while read -r line kind program command rest; do
            if [ "$kind" != synopsis ]; then
                continue
            elif [ "$program" != fpmap ]; then
                [[ $program =~ ^(make|gnuplot|mpirun|srun|sbatch)$ ]] || echo "$page:$line: what is $program?"
            elif [[ " ${COMMANDS[*]} COMMAND " != *" $command "* ]]; then
                echo "$page:$line: there is no command $command"
            elif [ "$command" != COMMAND ]; then
                grep -oE -- "$OPTION" <<<"$rest" | grep -vxFf <(options_in_help "$command") |
                    sed "s|^|$page:$line: $command does not take |"
            fi
        done < <(awk -f tests/docs/commands.awk "$page")
    done
}

figures_in() {
    sed 's/]([^)]*)//g' "$@" | grep -oE '[0-9][0-9,.]+[0-9]' | sort -u
}

headlines_with_no_source() {
    local headlines
    headlines=$(sed -n '/^## On an H100/,/^## /p' README.md | prose_of | figures_in)
    comm -23 <(echo "${headlines:-none}") <(figures_in docs/methods/{ops,math,stencil}.md docs/{hacc,commands/run}.md)
}

# Another release of gnuplot draws a little differently.
sample_out_of_date() {
    local report=$TMPDIR/sample figure=tradeoff-mul.svg lines line
    fpmap report examples/h100 --out "$report" | tr -s ' ' >"$report.txt"
    # shellcheck disable=SC2016
    lines=$(sed -n '/^## On an H100/,/^## /p' README.md | sed -n '/^```text/,/^```/p' | grep '^[^`]' | tr -s ' ')
    while read -r line; do
        grep -qF -- "$line" "$report.txt" || echo "the sample's report lacks: $line"
    done <<<"${lines:-a table in the README}"
    if grep -qF "$(grep -o 'GNUPLOT [0-9. a-z]*' examples/h100/$figure)" "$report/figures/$figure"; then
        cmp examples/h100/$figure "$report/figures/$figure"
    fi
}

links_and_anchors_resolve() { finds_nothing broken_links; }
the_readme_leads_to_every_page() { finds_nothing pages_not_in_the_readme; }
the_files_that_are_named_exist() { finds_nothing missing_files; }
each_command_has_a_page_with_just_its_options() { finds_nothing options_out_of_step; }
every_option_that_is_mentioned_exists() { finds_nothing unknown_options; }
synopses_name_real_commands_and_options() { finds_nothing wrong_synopses; }
the_readmes_figures_are_the_manuals() { finds_nothing headlines_with_no_source; }
the_readmes_table_and_figure_are_the_samples() { finds_nothing sample_out_of_date; }

run_tests links_and_anchors_resolve the_readme_leads_to_every_page the_files_that_are_named_exist \
    each_command_has_a_page_with_just_its_options every_option_that_is_mentioned_exists \
    synopses_name_real_commands_and_options the_readmes_figures_are_the_manuals \
    the_readmes_table_and_figure_are_the_samples

# shellcheck shell=bash
# Bash completion for fpmap. Every word comes from the --help of the program that is being typed,
# and no device is touched. The functions share _fpmap's $program, $command, $help and $current.

# With no margin to keep, argp gives each option and each list one line.
_fpmap_help() {
    ARGP_HELP_FMT=rmargin=10000 "$program" "$@" --help 2>/dev/null
}

# Prints the terms of the tables in a help: commands, suites or applications.
_fpmap_terms() {
    sed -n 's/^  \([a-z][a-z0-9-]*\)  .*/\1/p'
}

# Prints the words of some lists, less the English that joins them.
_fpmap_words() {
    sed -E 's/ (or any|with an) .*//; s/\<(or|and|some of)\>//g; s/[,.]( |$)|,/ /g'
}

# Readline takes = and : for the ends of words, so it is given only what follows the last.
_fpmap_offer() {
    local word typed=${current##*[=:]}
    local -a words
    read -r -d '' -a words <<<"$1"
    for word in "${words[@]}"; do
        word=${2:-}$word
        if [[ $word == "$current"* ]]; then
            COMPREPLY+=("${word:${#current}-${#typed}}")
        fi
    done
}

# Offers the next word of a list, and leaves room for another.
_fpmap_offer_list() {
    _fpmap_offer "$1" "${current%"${current##*[,+]}"}"
    compopt -o nospace
}

_fpmap_formats() {
    local line
    line=$(_fpmap_help run | grep -e '^ *--formats=')
    if [ "$command" = math ]; then
        sed -n 's/.*The formats are //p' <<<"$help"
    else
        sed -E 's/.*default: ([^ ]*).*/\1/' <<<"$line"
        grep -oE 'mp[0-9]+' <<<"$line"
    fi
    if [[ $1 == --formats && ($command == run || $command == inspect) ]]; then
        sed -n 's/.*also have //p' <<<"$line"
    fi
}

_fpmap_value() {
    local line
    line=$(grep -E -e "^ *(-., )?$1=" <<<"$help") || return
    case $1 in
    --formats | --accum) _fpmap_offer_list "$(_fpmap_formats "$1" | _fpmap_words)" ;;
    --variants) _fpmap_offer_list "$(_fpmap_help run | sed -n 's/^Variants: //p' | _fpmap_words)" ;;
    --only) _fpmap_offer_list "$(sed -n 's/^Operations: //p' <<<"$help" | _fpmap_words)" ;;
    --as) _fpmap_offer_list "$(sed -n '/^A mode /,/^$/s/^  .*   //p' <<<"$help" | _fpmap_words)" ;;
    --device)
        [ "$command" = run ] || line=${line/ all / }
        _fpmap_offer "$(grep -oE '\<([a-z]+:N|cpu|all)\>' <<<"$line" | sed 's/:N/:0/')"
        ;;
    *)
        read -r line _ <<<"${line#*=}"
        case $line in
        on\|off) _fpmap_offer 'on off' ;;
        *FILE* | NAME=VALUE) compopt -o default ;;
        DIR | RUN) compopt -o dirnames ;;
        esac
        ;;
    esac
    return 0
}

# The usage line says what the operands are.
_fpmap_operand() {
    case ${help%%$'\n'*} in
    *SUITE*) _fpmap_offer "$(_fpmap_terms <<<"$help")" ;;
    *FUNCTION*) _fpmap_offer "all $("$program" math --list | cut -d' ' -f1)" ;;
    *' OP...') _fpmap_offer "$(sed -n 's/^OP is \(.*\), or an .*/\1/p' <<<"$help" | _fpmap_words)" ;;
    *PROGRAM*) _fpmap_offer -- ;;
    *' NAME '*)
        if _fpmap_terms <<<"$help" | grep -qxF -f <(printf '%s\n' "$@"); then
            compopt -o default
        else
            _fpmap_offer "$(_fpmap_terms <<<"$help")"
        fi
        ;;
    *FILE*)
        [ -z "$current" ] || _fpmap_offer "$(sed -n 's/.*FILE may also be //p' <<<"$help" | _fpmap_words)"
        compopt -o default
        ;;
    *RUN* | *DIR*) compopt -o dirnames ;;
    esac
}

_fpmap() {
    local program=${1/#\~\//$HOME/} command help current
    local -a before
    COMPREPLY=()
    # The mark at the end keeps an empty last word, and `read` keeps an escaped space in its word.
    # shellcheck disable=SC2162
    read -a before <<<"${COMP_LINE:0:COMP_POINT}."
    current=${before[-1]%.}
    unset 'before[-1]'
    command=${before[1]:-}

    if [ -z "$command" ]; then
        _fpmap_offer "$(_fpmap_help | _fpmap_terms) --help --version"
    elif [[ ${before[-1]} == -- && $command == record && $current != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    elif [[ " ${before[*]} " == *' -- '* ]]; then
        compopt -o default
    elif help=$(_fpmap_help "$command"); then
        if [[ $current == --*=* ]]; then
            before+=("${current%%=*}")
            current=${current#*=}
        fi
        if [[ ${before[-1]} == --* ]] && _fpmap_value "${before[-1]}"; then
            return
        elif [[ $current == -* ]]; then
            _fpmap_offer "$(sed -nE 's/^  (-.,|   ) (--[a-z-]*)[= ].*/\2/p' <<<"$help") --help"
        else
            _fpmap_operand "${before[@]:2}"
        fi
    fi
}

complete -F _fpmap fpmap

# Turns the --help of a command, with no line wrapped, into a subsection of the man page.

# Whatever roff would set as a typographer does must stay as it is typed.
function literal(text) {
    gsub(/\\/, "\\(rs", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/\^/, "\\(ha", text)
    gsub(/~/, "\\(ti", text)
    while (match(text, /`[^`]*`/)) {
        text = substr(text, 1, RSTART - 1) "\\fB" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
            substr(text, RSTART + RLENGTH)
    }
    return "\\&" text
}

# A long list may break after any comma.
function prose(text) {
    text = literal(text)
    gsub(/,/, ",\\:", text)
    return text
}

function end_example() {
    if (in_example) {
        print ".EE"
    }
    in_example = 0
}

/^Usage: / {
    print ".SS fpmap " $3
    print "\\fBfpmap " $3 "\\fR " literal(substr($0, length("Usage: fpmap " $3) + 2))
    next
}

/^ *$/ {
    end_example()
    next
}

/^ +--[a-z]/ {
    option = $1
    sub(/^ +[^ ]+ */, "")
    sub(/=/, "\\fR=\\fI", option)
    gsub(/-/, "\\-", option)
    print ".TP\n\\fB" option "\\fR\n" prose($0)
    next
}

# A row of a table: a term, two spaces or more, and its meaning.
/^  [^ ]+( [^ ]+)?  +[^ ]/ {
    sub(/^  /, "")
    match($0, /  +/)
    term = substr($0, 1, RSTART - 1)
    meaning = substr($0, RSTART + RLENGTH)
    print ".TP 14\n.B " literal(term) "\n" prose(meaning)
    next
}

/^  / {
    if (!in_example) {
        print ".PP\n.EX"
    }
    in_example = 1
    print literal($0)
    next
}

{
    end_example()
    print ".PP\n" prose($0)
}

END {
    end_example()
}

# Lists the commands that a Markdown page shows, in order, one a line: its line number, its kind and
# its text, with tabs between.
#
#   block     a line of an indented block, or of a fence with no language or a shell's
#   inline    a `code span` that starts with a program's name or has an option after its first word
#   synopsis  such a span with a placeholder in it or with only a command's name, or a line of a text
#             fence that starts with fpmap
#   output    a line of an output fence, which belongs to the command before it

function emit(kind, text)
{
    gsub(/[ \t]+/, " ", text)
    gsub(/^ | $/, "", text)
    if (text != "") {
        print NR "\t" kind "\t" text
    }
}

function add_to_block(line)
{
    if (sub(/\\$/, "", line)) {
        continued = continued line
    } else {
        emit("block", continued line)
        continued = ""
    }
}

function is_command(span,    bare)
{
    bare = span
    sub(/^([A-Z_]+=[^ ]* )+/, "", bare)
    return bare ~ /^(fpmap|make|mpirun|srun|sbatch|sudo|apt|man|cc|nvcc|hipcc|gnuplot|pkg-config) / ||
           bare ~ /^(\.\/|\.ci\/|[a-z]+\/[^ ]* )/ || bare ~ /^[a-z][^ ]* (.* )?--[a-z]/
}

# NAME=value is a variable, and -O2 an option; any other word in capitals is a placeholder.
function has_placeholder(span)
{
    gsub(/[A-Z_]+=|-[A-Z]/, "", span)
    return span ~ /(^|[^A-Za-z0-9_$])[A-Z]+([^A-Za-z0-9_]|$)|\.\.\./
}

# A span may run over the end of a line.
function read_prose(line,    count, parts, i, named)
{
    count = split(open_span line, parts, "`")
    for (i = 2; i < count; i += 2) {
        if (is_command(parts[i])) {
            named = parts[i] ~ /^fpmap [a-z]+$/
            emit(named || has_placeholder(parts[i]) ? "synopsis" : "inline", parts[i])
        }
    }
    open_span = count > 0 && count % 2 == 0 ? "`" parts[count] " " : ""
}

/^ *```/ {
    fenced = !fenced
    language = $1
    sub(/^```/, "", language)
    next
}
fenced && language ~ /^(sh|bash|shell|console)?$/ { add_to_block($0); next }
fenced && language == "output" { emit("output", $0); next }
fenced && language == "text" && $1 == "fpmap" { emit("synopsis", $0); next }
fenced { next }
/^    / { add_to_block($0); next }
{ read_prose($0) }

#include "input/cells.h"

#define MONTH "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
#define UNIT                                                                                       \
    "([pnuµμmckMGT]i?)?([mgsAKNJWVCFTLlhB]|Hz|Pa|eV|mol|rad|bar|min|sec|ulp|dB|°[CF]?)"         \
    "(\\^?-?[23]|[²³])?"

bool cell_matches(Span cell, const char *pattern)
{
    return g_regex_match_simple(pattern, span_excerpt(cell).text, 0, 0);
}

bool cell_is_missing(Span cell)
{
    return cell_matches(cell, "^(?i:N[./]?A\\.?|<NA>|null|none|nil|missing|unknown|undefined|"
                              "pending|failed|tbd)$|^#[A-Z/0]+[!?A]$|^[-–—.?*]+$|^#{2,}$");
}

static bool is_date_or_time(Span cell)
{
    return cell_matches(cell, "^\\d{1,4}([-/.])\\d\\d?\\1\\d{1,4}($|[ T])|^\\d{4}-[QW]?\\d\\d?$|"
                              "^\\d\\d?:\\d\\d|^\\d+[ .-]*" MONTH);
}

/* Words, which may have a whole number among them: "Item 3", "s01", "#ff0000". */
static bool is_label(Span cell)
{
    return cell_matches(cell, "^[\\pL#]") &&
           !cell_matches(cell, "\\d[.,]\\d|\\p{Sc}|\\(\\d|^(USD|EUR|GBP|CHF|JPY|CNY|INR|Rs|kr)\\b");
}

bool cell_is_quantity(Span cell)
{
    return cell_matches(cell, "\\p{Nd}") && !is_label(cell) && !is_date_or_time(cell);
}

bool cell_is_unit(Span cell)
{
    return cell_matches(cell, "^([[(]\\PN.*[])]|%|\\p{Sc}|(1/)?" UNIT "([/*· ]" UNIT ")*)$");
}

static bool is_among(Span cell, const char *const *words)
{
    while (*words && !span_is(cell, *words)) {
        words++;
    }
    return *words != NULL;
}

bool cell_is_summary(Span cell, bool last)
{
    static const char *const anywhere[] = {"total", "totals", "subtotal", "grand total", NULL};
    /* These could also name a kind of row. */
    static const char *const at_end[] = {"sum",   "mean",  "average", "avg",     "count", "median",
                                         "std",   "stdev", "all",     "overall", "summe", "gesamt",
                                         "somme", "suma",  "totale",  "totaal",  "Σ",     "合計",
                                         "合计",  "Итого", NULL};
    if (span_length(cell) < 2 || g_ascii_isdigit(*cell.start)) {
        return false;
    }
    cell.end -= cell.end[-1] == ':';
    return is_among(cell, anywhere) ||
           (last && (is_among(cell, at_end) || cell_matches(cell, "(?i)^total\\b|\\btotal$")));
}

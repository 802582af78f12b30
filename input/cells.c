#include "input/cells.h"

#include <string.h>

#define MONTH "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
#define CURRENCY "(USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|BRL|KRW|MXN|ZAR|Rs|kr)"
#define UNIT                                                                                       \
    "([pnuµμmckMGT]i?)?([mgsAKNJWVCFTLlhB]|Hz|Pa|eV|mol|rad|bar|min|sec|ulp|dB|°[CF]?)"         \
    "(\\^?-?[23]|[²³])?"

bool cell_matches(Span cell, const char *pattern)
{
    return g_regex_match_simple(pattern, span_excerpt(cell).text, 0, 0);
}

bool cell_is_missing(Span cell)
{
    return cell_matches(
        cell, "^(?i:N[./]?A\\.?|n\\.d\\.|<NA>|(?-i:NaT)|null|none|nil|missing|unknown|undefined|"
              "pending|failed|tbd)$|^#[A-Z/0]+[!?A]$|^[-–—.?*]+$|^#{2,}$");
}

bool cell_is_date(Span cell)
{
    /* 1:28.25 is a duration. */
    return cell_matches(cell, "^\\d{1,4}([-/.])\\d\\d?\\1\\d{1,4}($|[ T])|^\\d{4}[-/ QW]+\\d\\d?$|"
                              "^\\d\\d?:\\d\\d(?!\\.\\d)|^\\d+[ .-]*" MONTH);
}

/* Names with digits and no size: 10-19, 3rd, v1.2, an IP address, a hash, a file or a URL. */
static bool is_code(Span cell)
{
    return cell_matches(cell, "^\\d+(-|–| to )\\d+$|^\\d+(st|nd|rd|th)\\b|^v\\d+(\\.\\d+)+$|"
                              "^(?!\\d+(\\.\\d{3})+$)\\d{1,3}(\\.\\d{1,3}){3}$|"
                              "^(?=.*[a-f])[0-9a-f]{7,}$|\\w\\.[a-z]{3,4}$|://");
}

/* Words, which may have a whole number among them: "Item 3", "s01", "#ff0000". */
static bool is_label(Span cell)
{
    return cell_matches(cell, "^[\\pL#]") &&
           !cell_matches(cell, "\\d[.,]\\d|\\p{Sc}|\\(\\d|^" CURRENCY "(\\b|\\d)");
}

bool cell_is_quantity(Span cell)
{
    return cell_matches(cell, "\\p{Nd}") && !is_label(cell) && !cell_is_date(cell) &&
           !is_code(cell);
}

bool cell_is_unit(Span cell)
{
    return cell_matches(cell, "^([[(]\\PN.*[])]|%|\\p{Sc}|(1/)?" UNIT "([/*· ]" UNIT ")*)$");
}

bool cell_is_rule(Span text)
{
    const char *next = text.start;
    while (next < text.end && strchr("-=_+:|,; \t", *next)) {
        next++;
    }
    return next == text.end && (memmem(text.start, span_length(text), "---", 3) ||
                                memmem(text.start, span_length(text), "===", 3));
}

bool cell_is_extreme(Span cell)
{
    return cell_matches(cell, "(?i)^(min|max)(imum|\\.)?:?$");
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

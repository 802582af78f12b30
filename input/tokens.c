#include "input/tokens.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *next;
    Token place; /* the file, line and directive that the next token has */
    bool line_start;
} Lexer;

static void skip_blanks(Lexer *lexer)
{
    bool block = false;
    bool rest_of_line = false;
    for (const char *c = lexer->next; *c; c = ++lexer->next) {
        const bool spliced = c[0] == '\\' && c[1] == '\n';
        lexer->place.line += spliced || *c == '\n';
        if (spliced || (block && c[0] == '*' && c[1] == '/')) {
            block = block && spliced;
            lexer->next++;
        } else if (*c == '\n' && !block) {
            rest_of_line = false;
            lexer->line_start = true;
            lexer->place.directive = 0;
        } else if (!block && !rest_of_line && c[0] == '/' && (c[1] == '*' || c[1] == '/')) {
            block = c[1] == '*';
            rest_of_line = !block;
            lexer->next++;
        } else if (!block && !rest_of_line && !g_ascii_isspace(*c)) {
            return;
        }
    }
}

static bool is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

static const char *end_of(const char *start, TokenKind kind)
{
    const char *end = start + 1;
    if (kind == TOKEN_QUOTED) {
        for (; *end && *end != '\n' && *end != *start; end++) {
            end += *end == '\\' && end[1] && end[1] != '\n';
        }
        return end + (*end == *start);
    }
    while (kind != TOKEN_MARK &&
           (is_in_name(*end) || (kind == TOKEN_NUMBER &&
                                 (*end == '.' || (*end == '\'' && is_in_name(end[1])) ||
                                  ((*end == '+' || *end == '-') && strchr("eEpP", end[-1])))))) {
        end++;
    }
    return end;
}

static TokenKind kind_at(const char *c)
{
    if (g_ascii_isdigit(*c) || (*c == '.' && g_ascii_isdigit(c[1]))) {
        return TOKEN_NUMBER;
    }
    return is_in_name(*c) ? TOKEN_NAME : *c == '"' || *c == '\'' ? TOKEN_QUOTED : TOKEN_MARK;
}

/* After the last token of: # line N "FILE" */
static void follow_line_mark(Lexer *lexer, const Token *last)
{
    if (last->directive == 4 && token_is(last - 2, "line") && span_length(last->text) >= 2) {
        g_autofree char *escaped = g_strndup(last->text.start + 1, span_length(last->text) - 2);
        g_autofree char *file = g_strcompress(escaped);
        const long line = strtol(last[-1].text.start, NULL, 10);
        lexer->place.file = g_intern_string(file);
        lexer->place.line = (int)CLAMP(line, 1, G_MAXINT / 2) - 1;
    }
}

GArray *tokens_of(const char *text)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    Lexer lexer = {text, {.file = "", .line = 1}, true};
    for (skip_blanks(&lexer); *lexer.next; skip_blanks(&lexer)) {
        lexer.place.directive +=
            lexer.place.directive > 0 || (lexer.line_start && *lexer.next == '#');
        Token token = lexer.place;
        token.kind = kind_at(lexer.next);
        token.text = (Span){lexer.next, end_of(lexer.next, token.kind)};
        g_array_append_val(tokens, token);
        follow_line_mark(&lexer, &g_array_index(tokens, Token, tokens->len - 1));
        lexer.next = token.text.end;
        lexer.line_start = false;
    }
    const Token end = {
        TOKEN_END, {lexer.next, lexer.next}, lexer.place.file, .line = lexer.place.line};
    return g_array_append_val(tokens, end);
}

char *tokens_render(const GArray *tokens, const char *text)
{
    GString *result = g_string_new(NULL);
    for (guint i = 0; i < tokens->len; i++) {
        const Token *token = &g_array_index(tokens, Token, i);
        g_string_append_len(result, text,
                            (token->edit ? token->text.start : token->text.end) - text);
        g_string_append(result, token->edit ? token->edit : "");
        text = token->text.end;
    }
    return g_string_free(result, FALSE);
}

bool token_is(const Token *token, const char *word)
{
    return span_length(token->text) == strlen(word) &&
           memcmp(token->text.start, word, strlen(word)) == 0;
}

bool token_is_any(const Token *token, const char *const *words)
{
    while (*words && !token_is(token, *words)) {
        words++;
    }
    return *words != NULL;
}

char *token_text(const Token *token)
{
    return g_strndup(token->text.start, span_length(token->text));
}

void token_edit(Token *token, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    token->edit = g_intern_string(text);
}

Token *token_closer(Token *opener)
{
    const char open = *opener->text.start;
    const char close = (char)(open + (open == '(' ? 1 : 2));
    Token *token = opener;
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        const bool counts = token->kind == TOKEN_MARK && !token->directive == !opener->directive;
        depth += counts ? (*token->text.start == open) - (*token->text.start == close) : 0;
        if (depth == 0) {
            break;
        }
    }
    return token;
}

bool token_refuse(const Token *token, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return FAIL(error, FAULT_INPUT, "%s:%d: %s", token->file, token->line, reason);
}

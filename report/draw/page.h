/* The pieces of report.html. It needs no other file, and all text from records is escaped. */
#ifndef REPORT_DRAW_PAGE_H
#define REPORT_DRAW_PAGE_H

#include "report/draw/gallery.h"

typedef struct {
    GString *text;
    GString *links; /* to the chapters of the article that is open */
    gsize links_at; /* where in the text they go */
    int articles;
} Page;

void page_init(Page *page, const char *title);
void page_clear(Page *page);

/* An article is one run, or a survey of many. It starts with links to its chapters. */
void page_begin_article(Page *page, const char *title, const char *subtitle);
void page_end_article(Page *page);
void page_end(Page *page);

void page_chapter(Page *page, const char *heading, const char *about);

/* Each adds nothing if it is given nothing. */
void page_alarm(Page *page, const char *text);
void page_paragraph(Page *page, const char *text);
void page_list(Page *page, const GPtrArray *sentences);

/* All the terms, or given some rows, those that they use. */
void page_terms(Page *page, const Term *terms, const Rows *rows);

/* A plot that has not been rendered is a line on how to draw it. */
void page_gallery(Page *page, const Gallery *gallery);

/* A long table is folded away, and so is any that is only `for_reference`. */
void page_table(Page *page, const Table *table, bool for_reference);

/* The same for one of a section's, with its chapter's details under each group. */
void page_section_table(Page *page, const Table *table, const Section *section, bool for_reference);

/* How a run was made. */
void page_facts(Page *page, const Run *run);

#endif

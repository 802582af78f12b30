/* The pieces of report.html. It needs no other file, and all text from records is escaped. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/gallery.h"

GString *page_begin(const char *title);
void page_end(GString *page);

/* A top heading, a line under it, and a list of sentences. */
void page_findings(GString *page, const char *title, const char *subtitle,
                   const GPtrArray *findings);

/* A plot that has not been rendered is a line on how to draw it. */
void page_gallery(GString *page, const Gallery *gallery);

/* Given a part and its rows, that part's details go under each group. */
void page_table(GString *page, const Table *table, const Part *part, const Rows *rows);

/* How a run was made. */
void page_facts(GString *page, const Run *run);

#endif

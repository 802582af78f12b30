/* The pieces of report.html. It needs no other file, and all text from records is escaped. */
#ifndef REPORT_PAGE_H
#define REPORT_PAGE_H

#include "report/figures.h"

GString *page_begin(const char *title);
void page_end(GString *page);

/* The device, and what was found on it. */
void page_findings(GString *page, const Rows *rows);

void page_figures_begin(GString *page, const FigureKind *kind);

/* Without its SVG, a figure is a line on how to draw it. */
void page_figure(GString *page, const Plot *plot, GBytes *svg);

void page_figures_end(GString *page);

/* The tables, and how the run was made. */
void page_details(GString *page, const Rows *rows);

#endif

/* The page's style sheet. */
#ifndef REPORT_DRAW_SHEET_H
#define REPORT_DRAW_SHEET_H

extern const char sheet_text[];

#endif

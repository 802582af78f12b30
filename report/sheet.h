/* The page's style sheet. */
#ifndef REPORT_SHEET_H
#define REPORT_SHEET_H

extern const char sheet_text[];

#endif

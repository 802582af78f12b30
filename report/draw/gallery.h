/* The figures under one heading of the page. */
#ifndef REPORT_DRAW_GALLERY_H
#define REPORT_DRAW_GALLERY_H

#include "report/chapter.h"

typedef struct {
    const char *heading;
    const char *how_to_read;
    GPtrArray *plots;
} Gallery;

Gallery *gallery_new(const char *heading, const char *how_to_read);
void gallery_free(Gallery *gallery);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gallery, gallery_free)

/* Takes a plot that has been drawn, and keeps it if it has something to show. */
void gallery_add(Gallery *gallery, Plot *plot);

/* The plots of a kind. Their files' names start with `prefix`. */
Gallery *gallery_of(const FigureKind *kind, const Rows *rows, const char *prefix);

#endif

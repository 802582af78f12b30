#include "report/draw/gallery.h"

#include <string.h>

enum {
    NARROW = 560,
    HEIGHT = 400,
};

Gallery *gallery_new(const char *heading, const char *how_to_read)
{
    const Gallery gallery = {heading, how_to_read,
                             g_ptr_array_new_with_free_func((GDestroyNotify)plot_free)};
    return g_memdup2(&gallery, sizeof gallery);
}

void gallery_free(Gallery *gallery)
{
    g_ptr_array_unref(gallery->plots);
    g_free(gallery);
}

void gallery_add(Gallery *gallery, Plot *plot)
{
    if (plot->blocks > 0) {
        g_ptr_array_add(gallery->plots, plot);
    } else {
        plot_free(plot);
    }
}

static gboolean has_name(const void *plot, const void *name)
{
    return strcmp(((const Plot *)plot)->name, name) == 0;
}

/* x+y and x-y would have the same files. */
static void rename_if_taken(const Gallery *gallery, Plot *plot)
{
    while (g_ptr_array_find_with_equal_func(gallery->plots, plot->name, has_name, NULL)) {
        g_autofree char *taken = plot->name;
        plot->name = g_strdup_printf("%s-%u", taken, gallery->plots->len + 1);
    }
}

Gallery *gallery_of(const FigureKind *kind, const Rows *rows, const char *prefix)
{
    Gallery *gallery = gallery_new(kind->heading, kind->how_to_read);
    const char *device = record_text(run_device(rows->run), "name");
    for (guint i = 0; i < (kind->per_name ? rows->names->len : 1); i++) {
        const char *name = kind->per_name ? rows->names->pdata[i] : NULL;
        g_autofree char *title = g_strdup_printf("%s on %s", name ? name : kind->heading, device);
        g_autofree char *file = g_strjoin(" ", prefix, kind->file, name, NULL);
        Plot *plot = plot_new(file, title, name ? NARROW : PLOT_WIDE, HEIGHT);
        rename_if_taken(gallery, plot);
        kind->draw(plot, rows, name);
        gallery_add(gallery, plot);
    }
    return gallery;
}

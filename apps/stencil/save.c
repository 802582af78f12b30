/* A slab's grid to a .npy file. */
#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

#include "apps/stencil/slab.h"

static size_t saved_size(const Format *format)
{
    return format->encoding != ENCODING_IEEE ? sizeof(double)
           : format->exponent == 127         ? sizeof(float)
                                             : format->size;
}

/* In place. A double holds each value exactly, and so does the narrower type. */
static void shrink(double *values, size_t count, const Format *format)
{
    const size_t size = saved_size(format);
    for (size_t i = 0; size < sizeof(double) && i < count; i++) {
        const float single = (float)values[i];
        const uint16_t half = size == sizeof half ? (uint16_t)encoding_bits(format, values[i]) : 0;
        memcpy((guint8 *)values + i * size, size == sizeof half ? (const void *)&half : &single,
               size);
    }
}

/* Plane by plane: rank 0 takes each in turn, and any other rank sends its own. */
static bool stream(const Slab *slab, const int *shares, FILE *file, const char *path,
                   GError **error)
{
    const Format *format = &slab->field.scheme->precision.real;
    const Transport *transport = slab->team.transport;
    const size_t cells = (size_t)slab->field.grid.ny * (size_t)slab->field.grid.nx;
    const size_t bytes = cells * saved_size(format);
    g_autofree double *values = g_new(double, cells);
    bool done = true;
    for (int rank = slab->team.rank; rank < (file ? slab->team.count : slab->team.rank + 1);
         rank++) {
        for (int plane = 0; done && plane < shares[rank]; plane++) {
            if (rank != slab->team.rank) {
                done = transport->receive(rank, values, bytes, error) && transport->wait(error);
            } else if (field_read(&slab->field, slab->first + plane, 1, values, error)) {
                shrink(values, cells, format);
            } else {
                return false;
            }
            done =
                done &&
                (file ? fwrite(values, 1, bytes, file) == bytes || FAIL_SYSTEM(error, "write", path)
                      : transport->send(0, values, bytes, error) && transport->wait(error));
        }
    }
    return done;
}

/* Under another name until it is whole, since it may replace the input. */
bool slab_save(const Slab *slab, const int *shares, const char *path, GError **error)
{
    if (slab->team.rank > 0) {
        return stream(slab, shares, NULL, path, error);
    }
    const Field *field = &slab->field;
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    g_autoptr(GString) header =
        npy_header(saved_size(&field->scheme->precision.real),
                   (const int[]){field->whole_nz, field->grid.ny, field->grid.nx});
    FILE *file = fopen(partial, "wbe");
    if (!file) {
        return FAIL_SYSTEM(error, "write", partial);
    }
    bool saved = (fwrite(header->str, 1, header->len, file) == header->len ||
                  FAIL_SYSTEM(error, "write", path)) &&
                 stream(slab, shares, file, path, error);
    saved = (fclose(file) == 0 || (saved && FAIL_SYSTEM(error, "write", path))) && saved;
    saved = saved && (g_rename(partial, path) == 0 || FAIL_SYSTEM(error, "write", path));
    if (!saved) {
        g_remove(partial);
    }
    return saved;
}

/*
 * A launch's memory as named arrays. A pool allocator gives many arrays one allocation, so each
 * view runs from where one pointer points up to where the next does.
 *
 * Method. A view's type is inferred from three kinds of evidence, the strongest first: the types
 * that the code stores through its pointer (rewrite/usage.h), the type that the code declares or
 * loads, and the recorded values, which can show that untyped bits are small integers. A second
 * type that is stored there too is kept in `also`, and puts any verdict on the view in doubt.
 */
#ifndef REPLAY_VIEWS_H
#define REPLAY_VIEWS_H

#include "replay/recording/capture.h"
#include "rewrite/usage.h"

typedef struct {
    char *name;   /* the parameter's or variable's, argN, argN+OFFSET, or memoryN; each is unique */
    int argument; /* or -1 */
    guint allocation;
    size_t offset;
    size_t size;   /* in bytes; 0 if another view starts at the same place and stands for both */
    size_t stride; /* from one struct to the next, if it is a field of theirs; else 0 */
    const Format *type;
    const Format *also;  /* another type that the code stores here, or NULL */
    const Format *width; /* the integer as wide as the untyped bits that the code stores here */
    bool has_untyped;    /* some of those have no type that the code shows */
    bool stored;         /* the code is seen to store through it... */
    bool loaded;         /* ...and to read through it */
} View;

enum {
    VIEWS_MOST_FIELDS = 64
};

/* Of a struct, which is laid out as in C. */
typedef struct {
    const Format *types[VIEWS_MOST_FIELDS];
    guint count;
} Fields;

/* Views that cover every allocation, in the order of the arguments. */
GArray *views_find(const Capture *capture, const Usage *usage);

/* Sets the type of those that have a name, or an argument's index. False if there is none. */
bool views_set_type(GArray *views, const char *name, const Format *type);

/* The same for an array of structs, which becomes a view for each field: NAME.0, NAME.1... */
bool views_set_fields(GArray *views, const char *name, const Fields *fields);

/* The bytes from one element to the next. */
static inline size_t view_step(const View *view)
{
    return MAX(view->stride, type_or_bytes(view->type)->size);
}

/* The first element from byte `at` on in which two copies of a view differ; else the view's size.
 */
size_t view_next_difference(const View *view, const char *first, const char *second, size_t at);

static inline const char *view_bytes(const View *view, GBytes *allocation)
{
    return (const char *)g_bytes_get_data(allocation, NULL) + view->offset;
}

/* What it held before the recorded launch, and after. */
static inline const char *view_before(const View *view, const Capture *capture)
{
    return view_bytes(view, capture_allocation(capture, view->allocation)->before);
}

static inline const char *view_after(const View *view, const Capture *capture)
{
    return view_bytes(view, capture_allocation(capture, view->allocation)->after);
}

#endif

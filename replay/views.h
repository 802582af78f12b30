/*
 * A launch's memory as named arrays. A pool allocator gives many arrays one allocation, so each
 * view runs from where one pointer points up to where the next does.
 */
#ifndef REPLAY_VIEWS_H
#define REPLAY_VIEWS_H

#include "replay/recording/capture.h"
#include "replay/rewrite/usage.h"

typedef struct {
    char *name;   /* the parameter's or variable's, argN, argN+OFFSET, or memoryN; each is unique */
    int argument; /* or -1 */
    guint allocation;
    size_t offset;
    size_t size; /* in bytes; 0 if another view starts at the same place and stands for both */
    ElementType type;
    ElementType also; /* another type that the code stores here, or ELEMENT_UNKNOWN */
    bool stored;      /* the code is seen to store through it */
} View;

/* Views that cover every allocation, in the order of the arguments. */
GArray *views_find(const Capture *capture, const Usage *usage);

/* Sets the type of those that have a name, or an argument's index. False if there is none. */
bool views_set_type(GArray *views, const char *name, ElementType type);

static inline const char *view_bytes(const View *view, GBytes *allocation)
{
    return (const char *)g_bytes_get_data(allocation, NULL) + view->offset;
}

#endif

/* Ranges of addresses that do not overlap, in order: an array of Range. */
#ifndef REPLAY_RANGES_H
#define REPLAY_RANGES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <glib.h>

typedef struct {
    uint64_t start;
    uint64_t end;   /* which is not in it */
    uint64_t shift; /* what to add to an address in it, where memory has moved */
} Range;

static inline GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Range));
}

static inline Range *ranges_at(const GArray *ranges, guint index)
{
    return &g_array_index(ranges, Range, index);
}

/* How many start at or below an address. */
static inline guint ranges_below(const GArray *ranges, uint64_t address)
{
    guint low = 0;
    for (guint high = ranges->len; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (ranges_at(ranges, middle)->start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The one that holds an address, or ends less than `slack` before it; or NULL. */
static inline const Range *ranges_find(const GArray *ranges, uint64_t address, uint64_t slack)
{
    /* Most words that are asked about are numbers, far from any address. */
    if (ranges->len == 0 || address >= ranges_at(ranges, ranges->len - 1)->end + slack) {
        return NULL;
    }
    const guint below = ranges_below(ranges, address);
    const Range *range = below ? ranges_at(ranges, below - 1) : NULL;
    return range && address < range->end + slack ? range : NULL;
}

static inline void ranges_add(GArray *ranges, Range range)
{
    g_array_insert_val(ranges, ranges_below(ranges, range.start), range);
}

/* Where the first aligned word is, in memory that starts at an address. */
static inline size_t ranges_first_word(uint64_t address)
{
    return -address % sizeof(uint64_t);
}

static inline uint64_t ranges_word_at(const void *bytes, size_t offset)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)bytes + offset, sizeof word);
    return word;
}

/* An address just past a range's end moves with it, unless another starts there. */
static inline uint64_t ranges_move(const GArray *ranges, uint64_t word)
{
    const Range *range = ranges_find(ranges, word, 1);
    return range ? word + range->shift : word;
}

/* Moves every aligned word of some memory, which was at `address`. */
static inline void ranges_relocate(const GArray *ranges, char *bytes, size_t size, uint64_t address)
{
    for (size_t at = ranges_first_word(address); at + sizeof address <= size;
         at += sizeof address) {
        const uint64_t word = ranges_move(ranges, ranges_word_at(bytes, at));
        memcpy(bytes + at, &word, sizeof word);
    }
}

/* Whether any such word points into a range. */
static inline bool ranges_are_used_by(const GArray *ranges, GBytes *memory, uint64_t address)
{
    size_t size = 0;
    const void *bytes = g_bytes_get_data(memory, &size);
    bool found = false;
    for (size_t at = ranges_first_word(address); !found && at + sizeof address <= size;
         at += sizeof address) {
        found = ranges_find(ranges, ranges_word_at(bytes, at), 1);
    }
    return found;
}

#endif

#include "study/program/arrays/pairing.h"

#include <string.h>

enum {
    MOST_PLACES_MATCHED = 512, /* by their contents, which takes quadratic time */
    WORDS_COMPARED = 64,
};

/* A run's copies, as a list for each place. */
typedef struct {
    const Copy **last;     /* of each place */
    const Copy **previous; /* for each copy, the one before it in its place */
    const Copy *first;
} Places;

static Places places_of(const Copies *copies)
{
    const Places places = {g_new0(const Copy *, copies->places + 1),
                           g_new0(const Copy *, copies->kept->len + 1),
                           (const Copy *)(void *)copies->kept->data};
    FOR_EACH (const Copy, copy, copies->kept) {
        places.previous[copy_index] = places.last[copy->place];
        places.last[copy->place] = copy;
    }
    return places;
}

static void places_clear(Places *places)
{
    g_free((void *)places->last);
    g_free((void *)places->previous);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Places, places_clear)

/* The leading bits that they share, in a sample of words. Numbers that are close share many. */
static guint likeness(const Copy *a, const Copy *b)
{
    if (!a || !b || a->size != b->size) {
        return 0;
    }
    const size_t word_size = MIN(a->size, sizeof(uint64_t));
    const size_t words = a->size / word_size;
    guint bits = 1;
    for (size_t i = 0; i < words; i += words / WORDS_COMPARED + 1) {
        uint64_t first = 0;
        uint64_t second = 0;
        memcpy(&first, a->bytes + i * word_size, word_size);
        memcpy(&second, b->bytes + i * word_size, word_size);
        bits += (guint)(8 * word_size) - (first == second ? 0 : g_bit_storage(first ^ second));
    }
    return bits;
}

/* Puts the second's places in the first's order. False if one has no partner of its size. */
static bool match_places(const Places *first, Places *second, guint count)
{
    for (guint i = 0; i < count; i++) {
        guint best = i;
        guint most = likeness(first->last[i], second->last[i]);
        for (guint j = i + 1; j < count; j++) {
            const guint bits = likeness(first->last[i], second->last[j]);
            best = bits > most ? j : best;
            most = MAX(most, bits);
        }
        if (most == 0) {
            return false;
        }
        const Copy *displaced = second->last[i];
        second->last[i] = second->last[best];
        second->last[best] = displaced;
    }
    return true;
}

static void pair_by_sequence(const Copy **partners, const Copies *first, const Copies *second)
{
    const Copy *other = (const Copy *)(void *)second->kept->data;
    guint at = 0;
    FOR_EACH (const Copy, copy, first->kept) {
        while (at < second->kept->len && other[at].sequence < copy->sequence) {
            at++;
        }
        const bool is_kept = at < second->kept->len && other[at].sequence == copy->sequence;
        partners[copy_index] = is_kept ? &other[at] : NULL;
    }
}

static bool kept_all(const Copies *copies)
{
    return copies->kept->len == copies->made;
}

CopyPairing copy_pairing_new(const Copies *first, const Copies *second)
{
    CopyPairing pairing = {g_new0(const Copy *, first->kept->len + 1), !first->concurrent};
    g_auto(Places) a = places_of(first);
    g_auto(Places) b = places_of(second);
    const guint places = MIN(first->places, second->places);
    const bool are_as_many = first->made == second->made;
    const bool is_matched = first->concurrent && first->places == second->places &&
                            places <= MOST_PLACES_MATCHED && match_places(&a, &b, places);
    if (are_as_many && !is_matched) {
        pair_by_sequence(pairing.partners, first, second);
    }
    for (guint i = 0; i < places; i++) {
        /* A program that copies each step to a new place ends at the last of them. */
        const bool is_final = i + 1 == places;
        const Copy *copy = a.last[is_final ? first->places - 1 : i];
        const Copy *other = b.last[is_final ? second->places - 1 : i];
        while (copy && other && !pairing.partners[copy - a.first]) {
            pairing.partners[copy - a.first] = other;
            const bool goes_on = are_as_many && is_matched && kept_all(first) && kept_all(second);
            copy = goes_on ? a.previous[copy - a.first] : NULL;
            other = b.previous[other - b.first];
        }
    }
    pairing.is_sure |= is_matched;
    return pairing;
}

void copy_pairing_clear(CopyPairing *pairing)
{
    g_free((void *)pairing->partners);
}

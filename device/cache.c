#include "device/cache.h"

#include <string.h>

#include "core/files.h"

enum {
    DIGEST_LENGTH = 64
};

char *cache_folder(void)
{
    const char *named = g_getenv("FPMAP_CACHE");
    return named && *named ? g_strdup(named)
                           : g_build_filename(g_get_user_cache_dir(), "fpmap", NULL);
}

static char *digest_of(const char *key, GBytes *image)
{
    g_autoptr(GBytes) key_bytes = g_bytes_new(key, strlen(key));
    return g_compute_hmac_for_bytes(G_CHECKSUM_SHA256, key_bytes, image);
}

GBytes *cache_get(const char *key)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *path = g_build_filename(folder, key, NULL);
    g_autofree char *entry = NULL;
    size_t size = 0;
    if (!g_file_get_contents(path, &entry, &size, NULL) || size <= DIGEST_LENGTH) {
        return NULL;
    }
    g_autoptr(GBytes) image = g_bytes_new(entry + DIGEST_LENGTH, size - DIGEST_LENGTH);
    g_autofree char *digest = digest_of(key, image);
    return memcmp(digest, entry, DIGEST_LENGTH) == 0 ? g_steal_pointer(&image) : NULL;
}

bool cache_put(const char *key, GBytes *image, GError **error)
{
    g_autofree char *folder = cache_folder();
    g_autofree char *digest = digest_of(key, image);
    g_autoptr(GString) entry = g_string_new(digest);
    g_string_append_len(entry, g_bytes_get_data(image, NULL), (gssize)g_bytes_get_size(image));
    return files_write(folder, key, entry->str, entry->len, error);
}

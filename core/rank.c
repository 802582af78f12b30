#include "core/rank.h"

#include <string.h>

#include "core/files.h"
#include "core/overwrite.h"

typedef struct {
    const char *index;
    const char *count;
    const char *local;
    const char *job[2];
    bool all_or_none;
} Launcher;

/* Slurm's comes last: an mpirun inside a job inherits it. Only a step of srun sets that count. */
static const Launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_RANK",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"},
     true},
    {"PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", {NULL}, false},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_LOCALID",
     {"SLURM_JOB_ID", "SLURM_STEP_ID"},
     false},
};

static bool read_number(const char *variable, int *number)
{
    const char *text = g_getenv(variable);
    guint64 value = 0;
    const bool valid = text && g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT, &value, NULL);
    *number = (int)value;
    return valid;
}

Rank rank_find(void)
{
    for (const Launcher *launcher = launchers; launcher < launchers + G_N_ELEMENTS(launchers);
         launcher++) {
        Rank rank = {.all_or_none = launcher->all_or_none};
        if (!read_number(launcher->index, &rank.index) ||
            !read_number(launcher->count, &rank.count) ||
            !read_number(launcher->local, &rank.local) || rank.index >= rank.count) {
            continue;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(launcher->job) && launcher->job[i]; i++) {
            const char *part = g_getenv(launcher->job[i]);
            g_strlcat(rank.job, i > 0 ? "." : "", sizeof rank.job);
            g_strlcat(rank.job, part ? part : "", sizeof rank.job);
        }
        return rank;
    }
    return (Rank){.count = 1};
}

char *rank_folder(const char *folder, int index)
{
    g_autofree char *name = g_strdup_printf("rank-%d", index);
    return g_build_filename(folder, name, NULL);
}

bool rank_write_note(const Rank *rank, const char *folder, bool ended, const GError *fault,
                     GError **error)
{
    g_autoptr(json_t) note = json_object();
    record_set_integer(note, "rank", rank->index);
    record_set_integer(note, "ranks", rank->count);
    record_set_text(note, "host", g_get_host_name());
    record_set_text(note, "job", rank->job);
    record_set_flag(note, "ended", ended);
    if (fault) {
        record_set_text(note, "fault", fault->message);
    }
    g_autofree char *own = rank_folder(folder, rank->index);
    g_autofree char *line = record_line(note);
    g_autofree char *path = g_build_filename(own, RANK_FILE, NULL);
    return overwrite_check(path, OUTPUT_RANK_NOTE, error) &&
           files_write(own, RANK_FILE, line, strlen(line), error);
}

json_t *rank_read_note(const char *own_folder)
{
    g_autofree char *path = g_build_filename(own_folder, RANK_FILE, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? json_load_file(path, 0, NULL) : NULL;
}

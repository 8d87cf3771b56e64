/* Stores perf's tables, or a user's own, for the model of this machine's CPU. */
#include <ctype.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "cli/metrics/listing.h"
#include "cli/metrics/machine.h"
#include "cli/input.h"
#include "cli/store.h"
#include "cli/verbs.h"

#define REMEDY                                                                                               \
    "install perf 6.2 or later, or run perf list --json >FILE with one on a machine with the same CPU, and " \
    "give that FILE"

/* The smallest of perf's tables has more events of the core. */
enum {
    LEAST_OF_CORES = 20
};

struct import {
    char *source; /* for sentences */
    char *model;
    char *folder;
    char *path;
    struct perf_listing listing;
    struct library library;
};

__attribute__((noreturn)) static void refuse(const struct import *import, const char *cause)
{
    output_fail("%s cannot be imported: %s; nothing has changed", import->source, cause);
}

/* NULL if it fails. */
static char *run(const char *command)
{
    FILE *pipe = popen(command, "re"); /* NOLINT(cert-env33-c): the commands are constants */
    char *text = pipe ? input_read(pipe, "the output of perf", LISTING_MEGABYTES, "table") : NULL;

    if (pipe && pclose(pipe) == 0)
        return text;
    free(text);
    return NULL;
}

static char *ask_perf(void)
{
    char *listing = run("perf list --json 2>/dev/null");

    if (listing && listing[strspn(listing, " \n")] == '[')
        return listing;
    free(listing);

    AUTO_FREE char *version = run("perf --version 2>/dev/null");
    if (!version)
        output_fail("there is no perf that runs on the PATH; " REMEDY);
    output_fail("%.*s cannot list its tables as JSON; " REMEDY, (int)strcspn(version, "\n"), version);
}

/* A user's file is stored under its own name, so that it replaces only its earlier self. */
static char *choose_name(const struct import *import, const char *file)
{
    if (import->listing.is_perfs || !file)
        return alloc_text(PERF_TABLE_OF_PERF);

    const char *base = strrchr(file, '/') ? strrchr(file, '/') + 1 : file;
    const char *dot = strrchr(base, '.');
    AUTO_FREE char *stem =
        alloc_format("%.*s", (int)MIN(dot && dot > base ? (size_t)(dot - base) : strlen(base), 64), base);
    for (char *at = stem; *at; at++)
        *at = (char)(isascii(*at) && isalnum((unsigned char)*at) ? *at : '_');
    return alloc_format("own-%s" PERF_TABLE_SUFFIX, strcmp(base, "-") == 0 ? "stdin" : stem);
}

/* perf's listing does not name its CPU. Where perf has seen no PMU of a core, nothing tells. */
static bool is_of_other_cpu(const struct perf_listing *listing, char *marks)
{
    AUTO_CLEAR struct vec names = {0};
    size_t of_cores = 0;

    text_split(marks, &names);
    vec_for_each (const struct perf_row, row, &listing->rows) {
        of_cores += !row->is_metric && fnmatch("@(cpu*|armv*|default_core)", row->pmu, FNM_EXTMATCH) == 0;
        vec_for_each (const char, name, &names)
            if (strcasecmp(name, row->name) == 0)
                return false;
    }
    return names.count > 0 && of_cores >= LEAST_OF_CORES;
}

static void check_listing(const struct import *import)
{
    const struct perf_listing *listing = &import->listing;
    AUTO_FREE char *marks = source_fetch_text("papi.available.marks");
    AUTO_FREE char *words = alloc_text(marks);
    struct reason why;

    if (!listing->is_perfs && *listing->odd_key.text)
        refuse(import, listing->odd_key.text);
    if (!listing->is_perfs && listing->left_out.count > 0)
        refuse(import, listing->left_out.items[0]);
    if (listing->rows.count == 0)
        refuse(import, listing->is_perfs ? "that perf has no table for this CPU, and a newer one may have"
                                         : "it has no event and no metric");
    if (listing->is_perfs && is_of_other_cpu(listing, words)) {
        reason_set(&why, 0,
                   "it is not for this CPU, %s, as it has none of the events %s; an older perf may take a "
                   "new CPU for an earlier one",
                   import->model, marks);
        refuse(import, why.text);
    }
}

/* With the tables that stay, as their formulas may refer to each other. Returns its place among them. */
static size_t check_formulas(struct import *import)
{
    AUTO_FREE_ITEMS struct vec paths = {0};
    const bool is_own = perf_table_is_own(import->path);
    size_t place = SIZE_MAX;
    size_t others = 0;
    struct reason why;
    int error = 0;

    perf_table_list(import->folder, &paths);
    for (size_t i = 0; i <= paths.count && error == 0; i++) {
        const char *path = i < paths.count ? paths.items[i] : NULL;

        if (place == SIZE_MAX &&
            (!path || !perf_table_is_own(path) || (is_own && strverscmp(path, import->path) >= 0))) {
            place = import->library.files;
            error = library_add(&import->library, &import->listing.rows, is_own, &why);
        }
        if (error == 0 && path && strcmp(path, import->path) != 0) {
            others++;
            error = library_add_file(&import->library, path, import->model, &why);
        }
    }
    if (error == 0 && others >= PERF_TABLE_FILE_LIMIT)
        error = reason_set(&why, -E2BIG, "%s has %d tables already, which is the limit", import->folder,
                           PERF_TABLE_FILE_LIMIT);
    if (error < 0 || library_check(&import->library, &why) < 0)
        refuse(import, why.text);
    return place;
}

/* One of perf's formulas that cannot be read must not keep the rest out. */
static void list_faults(struct import *import, size_t place)
{
    vec_for_each (const struct perf_metric, metric, &import->library.metrics) {
        if (!metric->fault || metric->file != place)
            continue;

        char *sentence = alloc_format("%s cannot be %s: %s", reason_quote(metric->name).text,
                                      metric->formula ? "marked" : "worked out", metric->fault);
        vec_append(&import->listing.left_out, sentence);
        if (metric->is_own)
            refuse(import, sentence);
    }
}

static void store(const struct import *import)
{
    AUTO_FREE char *text = perf_table_print(import->model, &import->listing.rows);
    AUTO_FREE char *folders = alloc_text(import->folder);
    struct reason why;
    int error = 0;

    if (strlen(text) > PERF_TABLE_MEGABYTES << 20) {
        reason_set(&why, 0, "it would take more than %d MB", PERF_TABLE_MEGABYTES);
        refuse(import, why.text);
    }
    /* Every user's -M reads them. */
    umask(022);
    alloc_append(&folders, "/");
    for (char *slash = folders + strlen(pmGetConfig("PCP_SYSCONF_DIR"));
         error == 0 && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        error = mkdir(folders, 0755) == 0 || errno == EEXIST ? 0 : -errno;
    }
    if (error == 0)
        error = file_replace(import->path, text, 0644, true);
    if (error < 0)
        output_fail("%s cannot be written (%s)%s", import->path, strerror(-error),
                    error == -EACCES ? "; run this as root" : "");
}

static void report(const struct import *import)
{
    const struct perf_listing *listing = &import->listing;
    const struct metric *problems = source_need("papi.control.problems");
    struct reason why;

    vec_for_each (const char, sentence, &listing->left_out)
        output_line(stderr, "pcp papi: %s", sentence);
    output_line(stdout, "Imported %zu events and %zu metrics for %s into %s.", listing->events,
                listing->metrics, import->model, import->path);
    if (listing->is_perfs && listing->events == 0)
        puts("perf lists events only for the PMUs that its machine has, and this listing has none of them.");
    if (store_try("papi.control.import", "1", &why) < 0)
        output_fail(
            "the agent keeps the old meaning of any event that has changed, until pcp papi reload: %s",
            why.text);

    AUTO_FREE_RESULT pmResult *result = source_fetch(&VEC_OF(problems));
    if (result_values(result, problems))
        puts("If papi.conf names any of its events, run pcp papi reload.");
}

int verb_import(const struct command *command)
{
    const char *file = command->words.count > 0 ? command->words.items[0] : NULL;
    struct import import = {.source = alloc_text(file ? reason_quote(file).text : "perf's listing")};
    struct reason why;

    if (!source_is_local())
        output_fail("import stores a file on the machine that it runs on; run it on that host without -h");
    import.model = machine_fetch_model();
    import.folder = machine_folder(import.model);

    AUTO_FREE char *text = file ? input_read_file(file, LISTING_MEGABYTES, "table") : ask_perf();
    if (perf_listing_parse(&import.listing, text, &why) < 0)
        refuse(&import, why.text);
    import.listing.is_perfs = import.listing.is_perfs || !file;

    AUTO_FREE char *name = choose_name(&import, file);
    import.path = alloc_format("%s/%s", import.folder, name);
    check_listing(&import);
    list_faults(&import, check_formulas(&import));
    store(&import);
    report(&import);

    library_clear(&import.library);
    perf_listing_clear(&import.listing);
    free(import.path);
    free(import.folder);
    free(import.model);
    free(import.source);
    return EXIT_SUCCESS;
}

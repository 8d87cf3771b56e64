#include "cli/metrics/machine.h"

#include <fnmatch.h>
#include <limits.h>

#include "cli/output.h"

#define FOLDER "papi.machine"
#define MODEL FOLDER ".model"

/* Of a MIDR. */
#define VARIANT_AND_REVISION 0xf0000fUL

static bool is_model(const char *text)
{
    return fnmatch("+([A-Za-z0-9-])", text, FNM_EXTMATCH) == 0 && strcmp(text, "unknown") != 0;
}

char *machine_fetch_model(void)
{
    char *model = source_fetch_text(MODEL);

    if (!is_model(model))
        output_fail("the model of this CPU is not known, so no table can be stored for it");
    return model;
}

char *machine_folder(const char *model)
{
    return perf_table_folder(pmGetConfig("PCP_SYSCONF_DIR"), model);
}

struct walk {
    struct machine *machine;
    struct window window;
    struct metric *model;
    bool has_two_models;
};

/* Before the window, the last value holds. After it, only a first one is taken. */
static void take_values(void *context, const pmResult *result)
{
    struct walk *walk = context;
    struct machine *machine = walk->machine;
    const double time = source_seconds(&result->timestamp);
    char *model = result_text(result, walk->model, 0);

    if (!model || (time > walk->window.finish && machine->model && source_is_archive())) {
        free(model);
        return;
    }

    const bool must_agree = machine->model && time > walk->window.start;
    walk->has_two_models = walk->has_two_models || (must_agree && strcmp(model, machine->model) != 0);
    free(machine->model);
    machine->model = model;
    vec_for_each (struct constant, constant, &machine->constants) {
        const double value = (double)result_number(result, constant->metric, 0);

        /* The rate of the TSC is measured anew at each start. */
        if (must_agree && !(fabs(value - constant->value) <= value / 1e4) &&
            !(isnan(value) && isnan(constant->value)))
            constant->has_changed = true;
        constant->value = value;
    }
}

/* An archive from before the import does not name its CPU. If it is this host's, that has had only one. */
static char *find_only_model(void)
{
    AUTO_FREE char *folder = machine_folder("");
    AUTO_FREE_ITEMS struct vec models = {0};
    char ours[HOST_NAME_MAX + 1] = "";

    gethostname(ours, sizeof(ours) - 1);
    file_list_folders(folder, &models);
    return models.count == 1 && strcmp(source_host(), ours) == 0 ? alloc_text(models.items[0]) : NULL;
}

static int read_constants(struct machine *machine, struct window window, struct reason *why)
{
    struct walk walk = {machine, window, source_is_archive() ? source_find(MODEL) : source_need(MODEL),
                        false};
    AUTO_FREE_ITEMS struct vec names = {0};
    AUTO_CLEAR struct vec metrics = {0};

    if (walk.model)
        source_list_below(FOLDER, &names);
    vec_for_each (const char, name, &names) {
        struct metric *metric = source_find(FOLDER ".%s", name);

        vec_append(&metrics, metric);
        if (metric != walk.model)
            vec_append(&machine->constants, ALLOC(struct constant, alloc_text(name), metric, NAN, false));
    }
    if (walk.model)
        source_each_result(&metrics, take_values, &walk);
    if (walk.has_two_models)
        return reason_set(why, -EINVAL,
                          "the archives are from more than one model of CPU; choose a time with -S and -T");
    machine->model = machine->model ? machine->model : find_only_model();
    if (!machine->model)
        return reason_set(why, -ENOENT,
                          "the archive does not say which CPU it is from; pmlogger records that once pcp "
                          "papi import has run on its host");
    return is_model(machine->model) ? 0 : reason_set(why, -ENOENT, "the model of the CPU is not known");
}

int machine_open(struct machine *machine, struct window window, struct reason *why)
{
    AUTO_FREE_ITEMS struct vec paths = {0};

    *machine = (struct machine){0};

    int error = read_constants(machine, window, why);
    if (error < 0)
        return error;

    AUTO_FREE char *folder = machine_folder(machine->model);
    perf_table_list(folder, &paths);
    if (paths.count == 0)
        return reason_set(why, -ENOENT,
                          "no table has been imported for the CPU %s; run sudo pcp papi import, or copy %s "
                          "from a machine where that was done",
                          machine->model, folder);
    if (paths.count > PERF_TABLE_FILE_LIMIT)
        return reason_set(why, -E2BIG, "%s has more than %d tables", folder, PERF_TABLE_FILE_LIMIT);
    for (size_t i = 0; i < paths.count && error == 0; i++)
        error = library_add_file(&machine->library, paths.items[i], machine->model, why);
    return error < 0 ? error : library_check(&machine->library, why);
}

void machine_close(struct machine *machine)
{
    vec_for_each (struct constant, constant, &machine->constants)
        free(constant->name);
    vec_free_items(&machine->constants);
    library_clear(&machine->library);
    free(machine->model);
}

double machine_constant(const struct machine *machine, const char *name, struct reason *why)
{
    const char *cause =
        machine->constants.count > 0 ? "is no constant that this program knows" : "the archive does not have";

    vec_for_each (const struct constant, constant, &machine->constants) {
        if (strcasecmp(constant->name, name) != 0)
            continue;
        if (!isnan(constant->value) && !constant->has_changed)
            return constant->value;
        cause = constant->has_changed ? "has changed within the archives; choose a time with -S and -T"
                                      : "has no value on this machine; pminfo -T " FOLDER
                                        " says when it has one";
    }
    reason_set(why, 0, "it needs #%s, which %s", name, cause);
    return NAN;
}

double machine_is_cpu(const struct machine *machine, const char *id, struct reason *why)
{
    const unsigned long ours = strtoul(machine->model, NULL, 16);
    const unsigned long wanted = strtoul(id, NULL, 16);

    if (text_after(id, "0x"))
        return ((ours ^ wanted) & ~VARIANT_AND_REVISION) == 0 && ours >= wanted;
    reason_set(why, 0, "it compares the CPU with %s, and only Arm's ids can be compared",
               reason_quote(id).text);
    return NAN;
}

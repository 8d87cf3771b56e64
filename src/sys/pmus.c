#include "sys/pmus.h"

#include <fnmatch.h>

#define DEVICES "bus/event_source/devices"

struct format {
    char term[64];
    char text[128];
};

static bool has_file(const struct pmu *pmu, const char *name)
{
    AUTO_FREE char *path = alloc_format("%s/%s", pmu->folder, name);

    return access(path, F_OK) == 0;
}

/* What follows the last _ in the name of a box, if that is its number or its address; or NULL. */
static const char *number_in(const char *name, bool is_box)
{
    const char *joint = strrchr(name, '_');

    return joint && joint > name && fnmatch(is_box ? "+([0-9a-f])" : "+([0-9])", joint + 1, FNM_EXTMATCH) == 0
               ? joint + 1
               : NULL;
}

/* The df of amd_df is a word. Letters alone are an address only if another box of that name has a digit. */
static bool is_numbered(const char *name, const char *number, const struct vec *names)
{
    const size_t length = (size_t)(number - name);

    if (strpbrk(number, "0123456789"))
        return true;
    vec_for_each (const char, other, names)
        if (strncmp(other, name, length) == 0 && number_in(other, true) == other + length &&
            strpbrk(other + length, "0123456789"))
            return true;
    return false;
}

static char *family_of(const struct pmu *pmu, const struct vec *names)
{
    const char *number = number_in(pmu->name, pmu->class == PMU_UNCORE);

    if (fnmatch("cpu_@(core|atom|lowpower)", pmu->name, FNM_EXTMATCH) == 0)
        return alloc_text("cpu");
    return number && is_numbered(pmu->name, number, names)
               ? alloc_format("%.*s", (int)(number - 1 - pmu->name), pmu->name)
               : alloc_text(pmu->name);
}

/* Or Hygon, whose CPUs are Zen. */
static bool is_amd(const char *sysfs)
{
    char text[4096];

    return file_read(text, sizeof(text), "%s/devices/system/cpu/modalias", sysfs) == 0 &&
           fnmatch("*:x86,ven000[29]*", text, 0) == 0;
}

const char *pmu_format(const struct pmu *pmu, const char *term)
{
    struct format format;

    vec_for_each (const struct format, known, pmu->formats)
        if (strcmp(known->term, term) == 0)
            return known->text;
    if (strchr(term, '/') ||
        snprintf(format.term, sizeof(format.term), "%s", term) >= (int)sizeof(format.term) ||
        file_read(format.text, sizeof(format.text), "%s/format/%s", pmu->folder, term) < 0)
        return NULL;

    struct format *kept = ALLOC_COPY(format);
    vec_append(pmu->formats, kept);
    return kept->text;
}

void pmu_read_cpus(struct pmu *pmu)
{
    char text[CPU_LIST_BYTES];

    if (pmu->has_cpus &&
        file_read(text, sizeof(text), "%s/%s", pmu->folder, pmu->class == PMU_CORE ? "cpus" : "cpumask") == 0)
        cpu_list_parse(&pmu->cpus, text);
}

/*
 * The bit of one of Arm's common events, or 0. The PMU says which of them it has, and Linux lists those,
 * except for software increments (0) and chains (0x1e).
 */
static unsigned __int128 common_bit(uint64_t code)
{
    if (code >= 0x4000 && code <= 0x4006)
        return (unsigned __int128)1 << (code - 0x4000 + 64);
    return code > 0 && code < 64 && code != 0x1e ? UINT64_C(1) << code : 0;
}

/* From a file of the folder events that has "event=N" or "event=N,umask=M". False if it has anything else. */
static bool read_code(const struct pmu *pmu, const char *file, uint64_t *event, uint64_t *umask)
{
    char text[64];
    char *end;

    if (file_read(text, sizeof(text), "%s/events/%s", pmu->folder, file) < 0 || !text_after(text, "event="))
        return false;
    *event = strtoull(text + strlen("event="), &end, 0);
    *umask = text_after(end, ",umask=") ? strtoull(end + strlen(",umask="), &end, 0) : 0;
    return *end != ',';
}

static void read_arm_files(struct pmu *pmu)
{
    AUTO_FREE_ITEMS struct vec files = {0};
    char text[64];
    uint64_t event;
    uint64_t umask;

    if (file_read(text, sizeof(text), "%s/caps/slots", pmu->folder) == 0)
        pmu->slots_per_cycle = (uint32_t)strtoul(text, NULL, 0);
    pmu_list_events(pmu, &files);
    vec_for_each (const char, file, &files)
        if (read_code(pmu, file, &event, &umask))
            pmu->common_events |= common_bit(event);
}

bool pmu_lacks_event(const struct pmu *pmu, uint64_t config)
{
    return pmu->common_events && (common_bit(config) & ~pmu->common_events);
}

/* x86 makes these files from the table that it maps generic events with. Arm's two are fixed. */
static void read_generic_codes(struct pmu *pmu)
{
    static const struct {
        const char *file;
        enum perf_hw_id id;
    } generics[] = {
        {"cpu-cycles", PERF_COUNT_HW_CPU_CYCLES},
        {"instructions", PERF_COUNT_HW_INSTRUCTIONS},
        {"cache-references", PERF_COUNT_HW_CACHE_REFERENCES},
        {"cache-misses", PERF_COUNT_HW_CACHE_MISSES},
        {"branch-instructions", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"branch-misses", PERF_COUNT_HW_BRANCH_MISSES},
        {"ref-cycles", PERF_COUNT_HW_REF_CPU_CYCLES},
        {"cpu_cycles", PERF_COUNT_HW_CPU_CYCLES},
        {"inst_retired", PERF_COUNT_HW_INSTRUCTIONS},
    };
    uint64_t event;
    uint64_t umask;

    for (size_t i = 0; i < COUNT_OF(generics); i++)
        if (read_code(pmu, generics[i].file, &event, &umask) && event <= UINT8_MAX)
            pmu->generic_codes[generics[i].id] = event | umask << 8;
}

static struct pmu *new_pmu(const char *sysfs, const char *name, const struct vec *names)
{
    struct pmu *pmu = ALLOC(struct pmu, .name = alloc_text(name), .has_cpus = true,
                            .folder = alloc_format("%s/" DEVICES "/%s", sysfs, name));

    pmu->formats = alloc_array(1, sizeof(*pmu->formats));
    pmu->type = (uint32_t)file_number(-1, pmu->folder, "type");
    if (has_file(pmu, "cpumask")) {
        pmu->class = PMU_UNCORE;
    } else if (!has_file(pmu, "cpus")) {
        pmu->has_cpus = false;
        pmu->class = strcmp(name, "cpu") == 0 ? PMU_CORE : PMU_PER_CPU;
    }
    pmu->family = family_of(pmu, names);
    pmu->is_of_sockets = strcmp(name, "power") == 0 && is_amd(sysfs);
    pmu->must_renew = fnmatch("amd_@(umc|l3|df)", pmu->family, FNM_EXTMATCH) == 0;
    pmu->is_of_cores = pmu->class != PMU_UNCORE || fnmatch("*_core", name, 0) == 0;
    pmu->has_slots = pmu->class == PMU_CORE && has_file(pmu, "events/slots");
    if (pmu->class == PMU_CORE)
        read_generic_codes(pmu);
    if (fnmatch("armv[89]_*", name, 0) == 0)
        read_arm_files(pmu);
    pmu_read_cpus(pmu);
    return pmu;
}

bool pmus_scan(struct pmus *pmus, const char *sysfs)
{
    AUTO_FREE char *devices = alloc_format("%s/" DEVICES, sysfs);
    AUTO_FREE_ITEMS struct vec names = {0};
    const size_t known = pmus->all.count;

    file_list_folders(devices, &names);
    vec_sort(&names, text_compare_items);
    vec_for_each (char, name, &names)
        if (!tree_find(&pmus->by_name, &name, tree_by_name))
            vec_append(&pmus->all, tree_add(&pmus->by_name, new_pmu(sysfs, name, &names), tree_by_name));
    return pmus->all.count > known;
}

void pmus_clear(struct pmus *pmus)
{
    vec_for_each (struct pmu, pmu, &pmus->all) {
        vec_free_items(pmu->formats);
        free(pmu->formats);
        free(pmu->name);
        free(pmu->family);
        free(pmu->folder);
    }
    vec_free_items(&pmus->all);
    tree_clear(&pmus->by_name);
}

const struct pmu *pmus_by_type(const struct pmus *pmus, uint32_t type)
{
    vec_for_each (const struct pmu, pmu, &pmus->all)
        if (pmu->type == type)
            return pmu;
    return NULL;
}

void pmu_list_events(const struct pmu *pmu, struct vec *files)
{
    AUTO_FREE char *folder = alloc_format("%s/events", pmu->folder);

    file_list_files(folder, files);
    vec_sort(files, text_compare_items);
}

/*
 * made_up_node ARCHIVE HOST FROM TO [plain | gap FROM TO]: the archive of a node that runs the jobs on stdin,
 * with what our pmlogconf group records, once a minute. Times are seconds from the start of 2026.
 *
 * A job is a line "ID UID START END FIRST_CPU CPUS BUSY IPC GFLOPS": it keeps each of its CPUs busy for the
 * share BUSY, at 2 GHz, with GFLOPS and as many GiB/s read on a busy one. Top-down retires IPC / 4; the rest
 * is lost 1 : 2 : 5 to speculation, the front end and the back end. The node has two sockets of 32 CPUs and
 * 100 W. Other work takes 1% of each CPU. A plain node has other PMIDs, counts instructions and cycles under
 * perf's names, and lacks top-down and FLOPS.
 */
#include <math.h>
#include <stdbool.h>

#include "archive_file.h"

#define HERTZ 2e9
#define OTHER_WORK 0.01

enum {
    YEAR_2026 = 1767225600,
    STEP = 60,
    LINGER = 120,
    CPUS = 64,
    SOCKET_CPUS = 32,
    JOB_LIMIT = 4096,
};

enum event {
    CLOCK,
    INSTRUCTIONS,
    CYCLES,
    SLOTS,
    RETIRING,
    SPECULATION,
    FRONT_END,
    BACK_END,
    FLOPS,
    READ,
    WRITTEN,
    ENERGY,
    EVENTS
};
enum indom {
    OF_CPUS,
    OF_CGROUPS = 2,
    OF_SOCKETS = 7,
    OF_NONE
};

struct job {
    double id, uid, start, end, first_cpu, cpus, busy, ipc, gflops;
    char *path, *cpu_list;
};

static struct archive archive;
static struct job jobs[JOB_LIMIT];
static size_t job_count;
static bool is_plain;

/* Of the sample that is being written. */
static double now;
static const struct job *shown[JOB_LIMIT];
static size_t shown_count;
static double of_cpus[EVENTS][CPUS + 1];
static uint32_t metric_count;

static const char *name_of(enum event event)
{
    static const char *const names[EVENTS] = {"perf.TASK.CLOCK",
                                              "TOT_INS",
                                              "TOT_CYC",
                                              "topdown_slots",
                                              "topdown_retiring",
                                              "topdown_bad_speculation",
                                              "topdown_frontend_bound",
                                              "topdown_backend_bound",
                                              "FP_OPS",
                                              "memory_read_bytes",
                                              "memory_write_bytes",
                                              "energy_package"};

    if (is_plain && event >= INSTRUCTIONS && event <= FLOPS)
        return event == INSTRUCTIONS ? "perf.INSTRUCTIONS" : event == CYCLES ? "perf.CYCLES" : NULL;
    return names[event];
}

static double elapsed_of(const struct job *job)
{
    return fmax(0, fmin(now, job->end) - job->start);
}

/* On each of its CPUs. */
static double count_of(const struct job *job, enum event event)
{
    const double lost = HERTZ * (4 - job->ipc) / 8;
    const double rates[EVENTS] = {1e9,
                                  HERTZ * job->ipc,
                                  HERTZ,
                                  4 * HERTZ,
                                  HERTZ * job->ipc,
                                  lost,
                                  2 * lost,
                                  5 * lost,
                                  job->gflops * 1e9,
                                  job->gflops * (1 << 30),
                                  job->gflops * (1 << 28),
                                  0};

    return elapsed_of(job) * job->busy * rates[event];
}

static void count_cpus(void)
{
    const struct job other = {.end = INFINITY, .cpus = CPUS, .busy = OTHER_WORK, .ipc = 1};

    memset(of_cpus, 0, sizeof(of_cpus));
    for (enum event event = 0; event < ENERGY; event++) {
        for (size_t i = 0; i <= job_count; i++) {
            const struct job *job = i < job_count ? &jobs[i] : &other;
            const double count = floor(count_of(job, event));

            of_cpus[event][(int)job->first_cpu] += count;
            of_cpus[event][(int)(job->first_cpu + job->cpus)] -= count;
        }
        for (int cpu = 1; cpu < CPUS; cpu++)
            of_cpus[event][cpu] += of_cpus[event][cpu - 1];
    }
    for (int cpu = 0; cpu < CPUS; cpu++)
        of_cpus[ENERGY][cpu] = now * 100 / SOCKET_CPUS;
}

static void begin_metric(const char *folder, const char *name, enum indom indom, int type, int semantics,
                         pmUnits units)
{
    const pmID pmid = pmID_build(DOMAIN, is_plain ? 20 : 10, metric_count++);
    char in_full[256];

    if (archive.samples == 1) {
        snprintf(in_full, sizeof(in_full), "papi.%s.%s", folder, name);
        archive_describe(&archive, in_full,
                         (pmDesc){pmid, type, indom == OF_NONE ? PM_INDOM_NULL : pmInDom_build(DOMAIN, indom),
                                  semantics, units});
    }
    archive_begin_values(&archive, pmid);
}

static void add_number(uint32_t instance, int type, double number)
{
    archive_add(&archive, instance, type,
                type == PM_TYPE_DOUBLE ? (pmAtomValue){.d = number}
                : type == PM_TYPE_U32  ? (pmAtomValue){.ul = (uint32_t)number}
                                       : (pmAtomValue){.ull = (uint64_t)number});
}

static pmUnits units_of(enum event event)
{
    return (pmUnits){.dimTime = event == CLOCK,
                     .dimSpace = event == READ || event == WRITTEN,
                     .dimCount = event > CLOCK && event < READ};
}

/* In sums of so many CPUs. */
static void write_area(const char *folder, enum event event, enum indom indom, uint32_t size)
{
    const int type = event == ENERGY ? PM_TYPE_DOUBLE : PM_TYPE_U64;

    begin_metric(folder, name_of(event), indom, type, PM_SEM_COUNTER, units_of(event));
    for (uint32_t first = 0; first < CPUS; first += size) {
        double sum = 0;

        for (uint32_t cpu = first; cpu < first + size; cpu++)
            sum += of_cpus[event][cpu];
        add_number(indom == OF_NONE ? PM_IN_NULL : first / size, type, sum);
    }
}

/* It ends the statement that begins the metric. */
#define FOR_EACH_JOB(type, number)                                                                           \
    for (const struct job *const *at = shown, *job; at < shown + shown_count && (job = *at); at++)           \
    add_number((uint32_t)job->id, type, number)

static void write_event(enum event event)
{
    const char *name = name_of(event);

    write_area("system", event, OF_NONE, CPUS);
    write_area("persocket", event, OF_SOCKETS, SOCKET_CPUS);
    begin_metric("coverage.system.since", name, OF_NONE, PM_TYPE_U64, PM_SEM_INSTANT, units_of(CLOCK));
    add_number(PM_IN_NULL, PM_TYPE_U64, (YEAR_2026 - 1) * 1e9);
    if (event >= READ)
        return;
    write_area("percpu", event, OF_CPUS, 1);
    begin_metric("cgroup", name, OF_CGROUPS, PM_TYPE_U64, PM_SEM_COUNTER, units_of(event));
    FOR_EACH_JOB(PM_TYPE_U64, job->cpus * count_of(job, event));
    begin_metric("coverage.cgroup.time_enabled", name, OF_CGROUPS, PM_TYPE_U64, PM_SEM_COUNTER,
                 units_of(CLOCK));
    FOR_EACH_JOB(PM_TYPE_U64, job->cpus * count_of(job, CLOCK));
    begin_metric("coverage.cgroup.time_running", name, OF_CGROUPS, PM_TYPE_U64, PM_SEM_COUNTER,
                 units_of(CLOCK));
    FOR_EACH_JOB(PM_TYPE_U64, job->cpus * count_of(job, CLOCK));
    begin_metric("coverage.cgroup.lacks", name, OF_CGROUPS, PM_TYPE_U32, PM_SEM_INSTANT, (pmUnits){0});
    FOR_EACH_JOB(PM_TYPE_U32, 0);
}

static void write_attached(void)
{
    static const char *const names[] = {
        "cgroup_code",    "cgroup_delegated", "cgroup_runs",     "cgroup_uid",      "cgroup_cpus",
        "cgroup_start",   "cgroup_since",     "cgroup_elapsed",  "cgroup_observed", "cgroup_running",
        "cgroup_waiting", "cgroup_stalled",   "cgroup_throttled"};

    begin_metric("attached", "missed", OF_NONE, PM_TYPE_U64, PM_SEM_COUNTER, units_of(CYCLES));
    add_number(PM_IN_NULL, PM_TYPE_U64, 0);
    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
        const int type = i < 5 ? PM_TYPE_U32 : PM_TYPE_U64;

        begin_metric("attached", names[i], OF_CGROUPS, type, i < 7 ? PM_SEM_INSTANT : PM_SEM_COUNTER,
                     (pmUnits){.dimTime = i >= 5});
        FOR_EACH_JOB(type, ((const double[]){now >= job->end ? 9 : 0, 0, 1, job->uid, job->cpus,
                                             (YEAR_2026 + job->start) * 1e9, (YEAR_2026 + job->start) * 1e9,
                                             elapsed_of(job) * 1e9, elapsed_of(job) * 1e9,
                                             job->cpus * count_of(job, CLOCK), 0, 0, 0})[i]);
    }
    begin_metric("attached", "cgroups", OF_CGROUPS, PM_TYPE_STRING, PM_SEM_INSTANT, (pmUnits){0});
    for (size_t i = 0; i < shown_count; i++)
        archive_add(&archive, (uint32_t)shown[i]->id, PM_TYPE_STRING,
                    (pmAtomValue){.cp = now >= shown[i]->end ? "removed" : "counting"});
    begin_metric("attached", "cgroup_cpu_list", OF_CGROUPS, PM_TYPE_STRING, PM_SEM_DISCRETE, (pmUnits){0});
    for (size_t i = 0; i < shown_count; i++)
        archive_add(&archive, (uint32_t)shown[i]->id, PM_TYPE_STRING,
                    (pmAtomValue){.cp = shown[i]->cpu_list});
}

static void list_jobs(uint32_t time)
{
    static uint32_t ids[JOB_LIMIT];
    static char *paths[JOB_LIMIT];
    bool has_changed = false;
    size_t count = 0;

    for (const struct job *job = jobs; job < jobs + job_count; job++) {
        if (job->start > now || job->end + LINGER < now)
            continue;
        has_changed = has_changed || count >= shown_count || shown[count] != job;
        shown[count] = job;
        ids[count] = (uint32_t)job->id;
        paths[count++] = job->path;
    }
    if (has_changed || count != shown_count)
        archive_list(&archive, time, pmInDom_build(DOMAIN, OF_CGROUPS), count, ids, paths);
    shown_count = count;
}

static void list_areas(uint32_t time, enum indom indom, const char *word, uint32_t count)
{
    char texts[CPUS][16], *names[CPUS];
    uint32_t ids[CPUS];

    for (uint32_t i = 0; i < count; i++) {
        snprintf(names[i] = texts[i], sizeof(texts[i]), "%s%u", word, i);
        ids[i] = i;
    }
    archive_list(&archive, time, pmInDom_build(DOMAIN, indom), count, ids, names);
}

static void read_jobs(void)
{
    for (char line[256], *at; job_count < JOB_LIMIT && (at = fgets(line, sizeof(line), stdin)); job_count++) {
        double numbers[9];

        for (size_t i = 0; i < 9; i++)
            numbers[i] = strtod(at, &at);

        struct job *job = memcpy(&jobs[job_count], numbers, sizeof(numbers));
        const int first = (int)job->first_cpu;
        const int last = first + (int)job->cpus - 1;
        if (last < first || last >= CPUS ||
            asprintf(&job->path, "/system.slice/slurmstepd.scope/job_%.0f", job->id) < 0 ||
            (first / SOCKET_CPUS == last / SOCKET_CPUS
                 ? asprintf(&job->cpu_list, "%d:%d-%d", first / SOCKET_CPUS, first, last)
                 : asprintf(&job->cpu_list, "0:%d-31 1:32-%d", first, last)) < 0)
            errx(1, "this is no job: %s", line);
    }
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(2, "usage: made_up_node ARCHIVE HOST FROM TO [plain | gap FROM TO]");

    const uint32_t from = YEAR_2026 + (uint32_t)strtoul(argv[3], NULL, 10);
    const uint32_t to = YEAR_2026 + (uint32_t)strtoul(argv[4], NULL, 10);
    uint32_t last = from;
    is_plain = argc == 6;
    read_jobs();
    archive_open(&archive, argv[1], argv[2], from);
    list_areas(from, OF_CPUS, "cpu", CPUS);
    list_areas(from, OF_SOCKETS, "socket", CPUS / SOCKET_CPUS);
    for (uint32_t time = from; time <= to; time += STEP) {
        now = time - YEAR_2026;
        if (argc == 8 && now > strtod(argv[6], NULL) && now < strtod(argv[7], NULL))
            continue;
        list_jobs(time);
        count_cpus();
        metric_count = 0;
        archive_begin_sample(&archive, last = time);
        for (enum event event = 0; event < EVENTS; event++)
            if (name_of(event))
                write_event(event);
        write_attached();
        archive_end_sample(&archive);
    }
    archive_close(&archive, last);
    return 0;
}

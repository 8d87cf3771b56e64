/*
 * hammer SEED REQUESTS [CGROUP_GLOB]: one client of a soak. With a glob it is a controller, and else it has
 * no rights. It fails if a counter falls or the agent is lost.
 */
#include "client.h"

enum {
    COUNTER_COUNT = 3,
    INSTANCE_LIMIT = 256,
};

static const char *counter_names[COUNTER_COUNT] = {"papi.system.perf.PAGE.FAULTS", "papi.system.perf.CS",
                                                   "papi.percpu.perf.PAGE.FAULTS"};
static uint64_t highest[COUNTER_COUNT][INSTANCE_LIMIT];

static unsigned int pick(unsigned int limit)
{
    return (unsigned int)random() % limit;
}

/* Other errors are answers. */
static int survived(int status)
{
    if (status == PM_ERR_NOAGENT || status == PM_ERR_IPC || status == PM_ERR_TIMEOUT)
        errx(EXIT_FAILURE, "%s", pmErrStr(status));
    return status;
}

/* NULL if there is no such metric. */
static pmResult *fetch(const char *name)
{
    pmID pmid;
    pmResult *result;

    if (survived(pmLookupName(1, &name, &pmid)) < 0)
        return NULL;
    checked(pmFetch(1, &pmid, &result));
    survived(result->vset[0]->numval);
    return result;
}

static void glance_at(const char *name)
{
    pmResult *result = fetch(name);

    if (result)
        pmFreeResult(result);
}

static void watch_counter(size_t counter)
{
    pmResult *result = fetch(counter_names[counter]);

    if (!result)
        errx(EXIT_FAILURE, "%s is gone", counter_names[counter]);
    for (int i = 0; i < result->vset[0]->numval && i < INSTANCE_LIMIT; i++) {
        const uint64_t value = value_of(result->vset[0], i);

        if (value < highest[counter][i])
            errx(EXIT_FAILURE, "%s fell to %" PRIu64, counter_names[counter], value);
        highest[counter][i] = value;
    }
    pmFreeResult(result);
}

static void store(const char *name, const char *text)
{
    pmValueSet values = {.numval = 1, .valfmt = PM_VAL_INSITU, .vlist = {{.inst = (int)PM_IN_NULL}}};

    checked(pmLookupName(1, &name, &values.pmid));
    values.vlist[0].value.lval = *text == '1';
    survived(strstr(name, "pause") ? pmStore(&(pmResult){.numpmid = 1, .vset = {&values}})
                                   : store_text(values.pmid, text));
}

static void act_as_controller(const char *glob)
{
    static const char *const events[] = {"cs",  "page-faults:u", "os", "cs:k,cpu-clock",
                                         "ipc", "minor-faults"};
    static const char *const views[] = {"papi.process.perf.CS",         "papi.cgroup.perf.PAGE.FAULTS",
                                        "papi.control.status",          "papi.event.state",
                                        "papi.overflow.records",        "papi.attached.cgroups",
                                        "papi.perproc.perf.CS",         "papi.perthread.perf.CS",
                                        "papi.attached.cgroup_waiting", "papi.client.sampler"};
    const unsigned int choice = pick(100);
    char text[64];

    if (choice < 50) {
        watch_counter(pick(COUNTER_COUNT));
    } else if (choice < 70) {
        glance_at(views[pick(sizeof(views) / sizeof(*views))]);
    } else if (choice < 80) {
        store(pick(2) ? "papi.control.enable" : "papi.control.disable",
              events[pick(sizeof(events) / sizeof(*events))]);
    } else if (choice < 88) {
        pmsprintf(text, sizeof(text), "%s%u", pick(2) ? "page-faults:NO_" : "NO_", pick(INT32_MAX));
        store("papi.control.enable", text);
    } else if (choice < 90) {
        store(pick(2) ? "papi.control.hold" : "papi.control.release", pick(2) ? "name" : glob);
    } else if (choice < 92) {
        const unsigned int which = pick(6);

        store((const char *const[]){"papi.client.enable", "papi.client.attach", "papi.client.overflow",
                                    "papi.control.reload", "papi.client.sampler",
                                    "papi.client.borrow"}[which],
              (const char *const[]){"os", glob, "cs=1000", "1", "cs",
                                    "none 1 4026531836 0 1 0 0 all 0"}[which]);
    } else if (choice < 96) {
        pmsprintf(text, sizeof(text), pick(4) ? "%d" : "threads:%d", getpid());
        store(pick(2) ? "papi.control.attach" : "papi.control.detach",
              (const char *const[]){text, text, glob, glob, "processes"}[pick(5)]);
    } else if (choice < 98) {
        store("papi.control.overflow", pick(2) ? "cs=1000" : "cs=0");
    } else {
        store("papi.control.pause", pick(8) ? "0" : "1");
    }
}

static void act_as_stranger(void)
{
    static const char *const formats[] = {"papi.system.perf_raw.r%x", "papi.percpu.perf_raw.r%x__u",
                                          "papi.system.perf.CS__NO_%u", "papi.system.NO_%u"};
    char name[64];

    pmsprintf(name, sizeof(name), formats[pick(sizeof(formats) / sizeof(*formats))],
              0x10000 + pick(INT32_MAX));
    if (pick(20))
        glance_at(name);
    else
        store("papi.control.reset", "");
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "usage: hammer SEED REQUESTS [CGROUP_GLOB]");

    const unsigned long requests = strtoul(argv[2], NULL, 10);
    int context = checked(pmNewContext(PM_CONTEXT_HOST, "local:"));

    srandom((unsigned int)strtoul(argv[1], NULL, 10));
    for (unsigned long done = 0; done < requests; done++) {
        if (argc > 3)
            act_as_controller(argv[3]);
        else
            act_as_stranger();
        if (pick(200) == 0) {
            pmDestroyContext(context);
            context = checked(pmNewContext(PM_CONTEXT_HOST, "local:"));
        }
    }
    return EXIT_SUCCESS;
}

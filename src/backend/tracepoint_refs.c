#include "backend/tracepoint_refs.h"

#include <fcntl.h>

struct ref {
    const struct evsel *evsel;
    int fd;
};

int tracepoint_refs_hold(struct tracepoint_refs *refs, const struct evlist *wanted,
                         const struct backend_env *env, struct reason *why)
{
    const int cpu = host_first_cpu(env->host);

    vec_for_each (const struct evsel, evsel, &wanted->evsels) {
        const struct event *event = evsel->event;

        if (event->origin != ORIGIN_TRACEPOINT || table_get(&refs->by_slot, evsel->slot) ||
            !backend_has_time(env))
            continue;

        const int fd = perf_open_leader(&event->operands[0].encoding, cpu, NO_CGROUP);
        if (fd < 0)
            return event_blame(event, perf_explain(fd, &event->operands[0].encoding, cpu, why), why);
        table_put(&refs->by_slot, evsel->slot, ALLOC(struct ref, evsel, fd));
        refs->count++;
    }
    return 0;
}

bool tracepoint_refs_release_one(struct tracepoint_refs *refs, const struct evlist *wanted)
{
    table_for_each (struct ref, ref, &refs->by_slot) {
        if (wanted && ref->evsel->on)
            continue;
        perf_sys_close(ref->fd);
        table_put(&refs->by_slot, ref_index, NULL);
        refs->count--;
        free(ref);
        return true;
    }
    return false;
}

void tracepoint_refs_clear(struct tracepoint_refs *refs)
{
    int ends[2] = {-1, -1};
    char byte;

    /* The child's copies become the last ones when the agent closes its end of the pipe. */
    if (refs->count > 0 && pipe2(ends, O_CLOEXEC) == 0 && fork() == 0) {
        close_range(STDIN_FILENO, STDERR_FILENO, 0);
        close(ends[1]);
        _exit(read(ends[0], &byte, 1) < 0);
    }
    while (tracepoint_refs_release_one(refs, NULL))
        continue;
    table_clear(&refs->by_slot);
    for (size_t i = 0; i < 2 && ends[i] >= 0; i++)
        close(ends[i]);
}

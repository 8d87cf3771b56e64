#include "backend/tracepoint_refs.h"

#include <fcntl.h>

#include "sys/perf_explain.h"

struct ref {
    const struct evsel *evsel;
    size_t count;
    int fds[]; /* of its first `count` tracepoints */
};

static int hold(struct tracepoint_refs *refs, const struct evsel *evsel, const struct backend_env *env,
                struct reason *why)
{
    const struct event *event = evsel->event;
    const int cpu = host_first_cpu(env->host);
    struct ref *ref = table_get(&refs->by_slot, evsel->slot);
    const size_t held = ref ? ref->count : 0;
    size_t seen = 0;

    operand_for_each (const struct operand, operand, event) {
        const struct encoding *encoding = &operand->encoding;

        if (encoding->type != PERF_TYPE_TRACEPOINT || seen++ < held)
            continue;
        if (!backend_has_time(env))
            break;

        const int fd = perf_open_leader(encoding, cpu, NO_CGROUP);
        if (fd < 0)
            return event_blame(event, perf_explain(fd, encoding, cpu, why), why);
        if (!ref)
            ref = table_put(&refs->by_slot, evsel->slot,
                            alloc_array(1, sizeof(*ref) + event->operand_count * sizeof(*ref->fds)));
        ref->evsel = evsel;
        ref->fds[ref->count++] = fd;
        refs->count++;
    }
    return 0;
}

int tracepoint_refs_hold(struct tracepoint_refs *refs, const struct evlist *wanted,
                         const struct backend_env *env, struct reason *why)
{
    int error = 0;

    for (size_t i = 0; i < wanted->evsels.count && error == 0; i++)
        error = hold(refs, wanted->evsels.items[i], env, why);
    return error;
}

bool tracepoint_refs_release_one(struct tracepoint_refs *refs, const struct evlist *wanted)
{
    table_for_each (struct ref, ref, &refs->by_slot) {
        if (wanted && ref->evsel->on)
            continue;
        perf_sys_close(ref->fds[--ref->count]);
        refs->count--;
        if (ref->count == 0) {
            table_put(&refs->by_slot, ref_index, NULL);
            free(ref);
        }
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

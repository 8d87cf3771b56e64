#include "cli/observer.h"

#include "cli/output.h"
#include "cli/proc_cgroup.h"
#include "util/pid_namespace.h"

#define GAP_FOR_NEIGHBOURS (250 * MILLISECOND)

enum {
    /* Each kind of look takes at most this part of one CPU. */
    PAUSE_FACTOR = 50,
};

/* After a look that began at that CPU time. */
static uint64_t next_look(uint64_t began, uint64_t gap)
{
    const uint64_t pause = (clock_of_thread() - began) * PAUSE_FACTOR;

    return clock_now() + MAX(gap, pause);
}

static bool has_process(void *context, pid_t pid)
{
    struct observer *observer = context;

    pthread_mutex_lock(&observer->lock);

    const bool has = schedstat_has_process(&observer->schedstat, pid);
    pthread_mutex_unlock(&observer->lock);
    return has;
}

static bool has_waited(const struct observer *observer)
{
    const struct target *target = observer->target;
    const uint64_t *first = observer->first_times;
    uint64_t now[CGROUP_TIMES];

    if (target->form != OF_CGROUP)
        return (double)observer->schedstat.runnable >
               WAITS_FOR_OTHERS * (double)(clock_since_boot() - observer->schedstat.began_at);
    return cgroups_read_times(target->root, target->cgroup, now) &&
           (double)(now[TIME_WAITING] - first[TIME_WAITING]) >
               WAITS_FOR_OTHERS * (double)(now[TIME_OBSERVED] - first[TIME_OBSERVED]);
}

/* It lets go of the lock meanwhile. */
static void look_for_neighbours(struct observer *observer)
{
    const struct cpus cpus = schedstat_take_cpus(&observer->schedstat);

    pthread_mutex_unlock(&observer->lock);
    neighbours_look(&observer->neighbours, &cpus);
    pthread_mutex_lock(&observer->lock);
}

static void *observe(void *context)
{
    struct observer *observer = context;
    uint64_t due = clock_now();
    uint64_t neighbours_due =
        observer->names_neighbours && pid_namespace_has_proc() ? due + OBSERVER_GAP : NEVER;

    pthread_mutex_lock(&observer->lock);
    while (!observer->is_stopping) {
        const struct timespec until = {(time_t)(due / SECOND), (long)(due % SECOND)};

        if (pthread_cond_clockwait(&observer->wake, &observer->lock, CLOCK_MONOTONIC, &until) == 0)
            continue;

        uint64_t began = clock_of_thread();
        if (observer->target->form != OF_CGROUP)
            schedstat_look(&observer->schedstat);

        const bool looks_around =
            clock_now() >= neighbours_due && (observer->neighbours.looked_at || has_waited(observer));
        due = next_look(began, OBSERVER_GAP);
        began = clock_of_thread();
        if (looks_around) {
            look_for_neighbours(observer);
            neighbours_due = next_look(began, GAP_FOR_NEIGHBOURS);
        }
    }
    if (observer->neighbours.looked_at)
        look_for_neighbours(observer);
    neighbours_pause(&observer->neighbours);
    pthread_mutex_unlock(&observer->lock);
    return NULL;
}

void observer_start(struct observer *observer, pid_t pid)
{
    const struct target *target = observer->target;

    if (target->form == OF_MACHINE)
        return;
    if (target->form == OF_CGROUP)
        cgroups_read_times(target->root, target->cgroup, observer->first_times);
    else
        schedstat_open(&observer->schedstat, pid, target->root);
    if (!observer->cgroup && target->form != OF_CGROUP)
        observer->cgroup = proc_cgroup(pid, false);
    observer->neighbours.is_own = has_process;
    observer->neighbours.context = observer;
    observer->neighbours.cgroup = target->cgroup;
    observer->is_stopping = false;
    observer->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    observer->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
}

void observer_go_on(struct observer *observer)
{
    if (observer->target->form == OF_MACHINE)
        return;
    observer->has_thread = true;

    const int error = pthread_create(&observer->thread, NULL, observe, observer);
    if (error)
        output_fail("a thread cannot be started (%s)", strerror(error));
}

struct waiting observer_take(struct observer *observer)
{
    pthread_mutex_lock(&observer->lock);
    schedstat_look(&observer->schedstat);

    const struct waiting waiting = schedstat_take(&observer->schedstat);
    pthread_mutex_unlock(&observer->lock);
    return waiting;
}

bool observer_stop(struct observer *observer)
{
    if (observer->target->form == OF_MACHINE)
        return false;
    pthread_mutex_lock(&observer->lock);
    observer->is_stopping = true;
    pthread_cond_signal(&observer->wake);
    pthread_mutex_unlock(&observer->lock);
    if (observer->has_thread)
        pthread_join(observer->thread, NULL);
    observer->has_thread = false;
    schedstat_close(&observer->schedstat);
    return observer->schedstat.live_threads > 0;
}

void observer_clear(struct observer *observer)
{
    neighbours_clear(&observer->neighbours);
    free(observer->cgroup);
}

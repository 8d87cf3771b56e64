#include "cli/waiting.h"

#include <math.h>

/* Below this share of the elapsed time, what /proc did not show cannot change the answer much. */
#define LITTLE_UNSEEN 0.05

/*
 * The kernel tells a cgroup's waiting as a share of the time on the CPUs that it wanted, and does not say how
 * many those were. It counts as the fewest that explain its running time, with one waiting thread on each.
 */
struct waiting waiting_of_cgroup(const double times[CGROUP_TIMES], double elapsed)
{
    const double observed = times[TIME_OBSERVED] / SECOND;

    if (isnan(observed))
        return (struct waiting){
            .why_none = "there are no samples of its cpu.pressure, as with psi=0 or in an older archive"};
    if (!(observed > 0) || observed < elapsed / 2)
        return (struct waiting){.why_none = "its cpu.pressure was read for less than half of its time"};

    const double running = times[TIME_RUNNING] / SECOND;
    /* The kernel adds to the two at other moments, and their difference must not make thousands of CPUs. */
    const double unstalled = fmax(observed - times[TIME_STALLED] / SECOND, observed / 100);
    const double cpus = fmax(1, running / unstalled);
    const double runnable = cpus * fmin(times[TIME_WAITING] / SECOND, observed);
    return (struct waiting){observed,
                            running,
                            runnable,
                            fmax(observed, running + runnable),
                            times[TIME_THROTTLED] / SECOND / cpus,
                            NULL};
}

void waiting_shorten(struct waiting *waiting, double elapsed)
{
    if (!(elapsed < waiting->elapsed))
        return;
    waiting->lived =
        fmax(waiting->lived * (elapsed / waiting->elapsed), waiting->running + waiting->runnable);
    waiting->elapsed = elapsed;
}

void waiting_complete(struct waiting *waiting, double running)
{
    const double wanted = waiting->running + waiting->runnable;

    if (waiting->why_none || !(running > waiting->running))
        return;
    if (running > 2 * waiting->running && running - waiting->running > LITTLE_UNSEEN * waiting->elapsed) {
        waiting->why_none =
            "most of its threads or processes ended before /proc could be read; -G on its cgroup has them";
        return;
    }
    /* Those that were not seen are taken to have waited as much for their work, if the others tell enough. */
    if (running <= 2 * waiting->running)
        waiting->runnable *= running / waiting->running;
    waiting->running = running;
    if (waiting->lived > waiting->elapsed)
        waiting->lived *= (running + waiting->runnable) / wanted;
    waiting->lived = fmax(waiting->lived, running + waiting->runnable);
}

struct waiting_shares waiting_shares(const struct waiting *waiting)
{
    if (waiting->why_none || !(waiting->elapsed > 0 && waiting->lived > 0))
        return (struct waiting_shares){NAN, NAN, NAN};

    /* To the scheduler a throttled thread waits for a CPU too. */
    const double runnable = waiting->runnable / waiting->lived;
    const double throttled = fmin(runnable, waiting->throttled / waiting->elapsed);
    return (struct waiting_shares){runnable - throttled, throttled,
                                   fmax(0, 1 - runnable - waiting->running / waiting->lived)};
}

#include "cli/job/gaps.h"

#include "cli/source.h"

/* So a late sample is no gap, nor is a short stop of a quick logger. */
#define GAP_FACTOR 3
#define LEAST_GAP 5
/* Slurm starts a job on all of its nodes within this time. */
#define LAUNCH_TIME 30

void sample_times_add(struct sample_times *times, double time)
{
    /* At each power of two. */
    if ((times->count & (times->count - 1)) == 0)
        times->all = alloc_resize(times->all, MAX(2 * times->count, 1), sizeof(*times->all));
    times->all[times->count++] = time;
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

void sample_times_finish(struct sample_times *times)
{
    if (times->count < 2)
        return;

    AUTO_FREE double *steps = alloc_array(times->count - 1, sizeof(*steps));
    for (size_t i = 1; i < times->count; i++)
        steps[i - 1] = times->all[i] - times->all[i - 1];
    qsort(steps, times->count - 1, sizeof(*steps), compare_numbers);
    times->usual = steps[(times->count - 2) / 2];
}

char *sample_times_describe_gaps(const struct sample_times *times, struct window within)
{
    const double longest_step = fmin(fmax(GAP_FACTOR * times->usual, times->usual + LEAST_GAP),
                                     fmax(JOB_LINGER + LEAST_GAP, 1.5 * times->usual));
    struct window longest = {0, 0};
    size_t count = 0;

    for (size_t i = 1; i < times->count; i++) {
        const struct window gap = {times->all[i - 1], times->all[i]};

        if (gap.finish - gap.start <= longest_step || gap.finish <= within.start ||
            gap.start >= within.finish)
            continue;
        count++;
        longest = gap.finish - gap.start > longest.finish - longest.start ? gap : longest;
    }
    if (count == 0)
        return NULL;

    AUTO_FREE char *start = source_date(longest.start);
    AUTO_FREE char *end = source_date(longest.finish);
    return count == 1
               ? alloc_format("has a gap in its samples, from %s to %s", start, end)
               : alloc_format("has %zu gaps in its samples, the longest from %s to %s", count, start, end);
}

struct window gaps_time_of_job(double start, double end)
{
    return (struct window){fmin(start + LAUNCH_TIME, end), end + JOB_LINGER};
}

void blind_times_add(struct blind_times *blind, const struct sample_times *times)
{
    for (size_t i = 0; i <= times->count; i++) {
        const struct window between = {i > 0 ? times->all[i - 1] : -INFINITY,
                                       i < times->count ? times->all[i] : INFINITY};

        if (between.finish - between.start > JOB_LINGER)
            vec_append(&blind->all, ALLOC_COPY(between));
    }
    blind->is_sorted = false;
}

static int compare_starts(const void *a, const void *b)
{
    return COMPARE((*(const struct window *const *)a)->start, (*(const struct window *const *)b)->start);
}

/* Each then ends where the latest of those up to it does, so that one search answers for all nodes. */
static void sort_blind_times(struct blind_times *blind)
{
    double latest = -INFINITY;

    vec_sort(&blind->all, compare_starts);
    vec_for_each (struct window, between, &blind->all)
        between->finish = latest = fmax(latest, between->finish);
    blind->is_sorted = true;
}

bool blind_times_cover(struct blind_times *blind, struct window time)
{
    size_t before = 0; /* how many start before it */

    if (!blind->is_sorted)
        sort_blind_times(blind);
    for (size_t past = blind->all.count; before < past;) {
        const size_t middle = (before + past) / 2;

        if (((const struct window *)blind->all.items[middle])->start < time.start)
            before = middle + 1;
        else
            past = middle;
    }
    return before > 0 && ((const struct window *)blind->all.items[before - 1])->finish > time.finish;
}

double sample_times_slack(const struct sample_times *times)
{
    return fmax(JOB_LINGER, 2 * times->usual);
}

#include "cli/job/imbalance.h"

/* Of the busiest node's load. A node with less waits for a fifth of the time. */
#define EVEN 0.8
/* For each CPU. A program that only counts and copies still does a few. */
#define LEAST_FLOPS 1e6

struct spread {
    const struct report *least, *most;
    double of_least, of_most;
    double balance; /* the mean over the most, or NAN */
    bool is_per_cpu;
};

/* Nodes that were given more CPUs are expected to do more. */
static struct spread find_spread(const struct vec *parts, enum answer answer)
{
    struct spread spread = {parts->items[0], parts->items[0], INFINITY, 0, NAN, true};
    double sum = 0;

    vec_for_each (const struct report, part, parts)
        spread.is_per_cpu = spread.is_per_cpu && part->job->cpus > 0;
    vec_for_each (const struct report, part, parts) {
        const double load = part->answers[answer] / (spread.is_per_cpu ? part->job->cpus : 1);

        sum += load;
        if (load < spread.of_least) {
            spread.least = part;
            spread.of_least = load;
        }
        if (load > spread.of_most) {
            spread.most = part;
            spread.of_most = load;
        }
    }
    spread.balance = spread.of_most > 0 ? sum / (double)parts->count / spread.of_most : NAN;
    return spread;
}

static bool is_uneven(struct spread spread)
{
    return !isnan(spread.balance) && spread.of_least < EVEN * spread.of_most;
}

static char *describe_cpus(struct spread cpus)
{
    if (cpus.is_per_cpu)
        return alloc_format("%s uses %.0f%% of its CPUs, and %s only %.0f%%", cpus.most->job->host,
                            100 * cpus.of_most, cpus.least->job->host, 100 * cpus.of_least);
    return alloc_format("%s uses %.2f CPUs, and %s only %.2f", cpus.most->job->host, cpus.of_most,
                        cpus.least->job->host, cpus.of_least);
}

static char *describe_flops(struct spread flops)
{
    return alloc_format("%s does %.3g GFLOPS%s, and %s only %.3g", flops.most->job->host, flops.of_most / 1e9,
                        flops.is_per_cpu ? " on each CPU" : "", flops.least->job->host, flops.of_least / 1e9);
}

char *imbalance_describe(const struct vec *parts)
{
    const struct spread cpus = find_spread(parts, ANSWER_CPUS);
    /* MPI spins while it waits, so a node with nothing to do can be as busy as the others. */
    const struct spread flops = find_spread(parts, ANSWER_FLOPS);
    const bool has_flops = !isnan(flops.balance) && flops.of_most >= LEAST_FLOPS;

    if (is_uneven(cpus) || (has_flops && is_uneven(flops))) {
        AUTO_FREE char *words = is_uneven(cpus) ? describe_cpus(cpus) : describe_flops(flops);

        return alloc_format(
            "The load is imbalanced: %s. The average node does %.0f%% of what the busiest does.", words,
            100 * (is_uneven(cpus) ? cpus.balance : flops.balance));
    }
    if (isnan(cpus.balance))
        return alloc_text("Whether the load is imbalanced is not known, as some node has no count of CPU "
                          "time, or none has run.");

    char *text =
        alloc_format("The load is balanced: the average node has %.0f%% of the busiest one's CPU time",
                     100 * cpus.balance);
    if (has_flops)
        alloc_append(&text, ", and %.0f%% of its FLOPS", 100 * flops.balance);
    alloc_append(&text, ".");
    return text;
}

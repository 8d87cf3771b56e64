/* What pcp-papi makes of the samples of a job, against a model of the agent. */
#include "unit.h"

#include <math.h>

#include "cli/tally.h"

enum {
    STEPS = 40,
    LINGER = 6,
    /* Seconds in a step, so that a fetch is short beside it. */
    STEP = 20,
};

enum upset {
    PAUSE,
    RESUME,
    HOTPLUG,
    RESTART,
    END,
    BEGIN,
    UPSET_COUNT,
};

struct model {
    int now;
    bool exists, has_run; /* the cgroup */
    bool is_paused;
    int since; /* of the machine's counters */

    bool is_known; /* to the agent */
    int start, ended_at, elapsed, runs;
    unsigned int lacks;
    uint64_t total;

    uint64_t truth[STEPS + 2]; /* of all runs, until each step */
    bool was_upset;
};

static void start_target(struct model *model)
{
    if (model->is_known) {
        model->runs++;
    } else {
        model->start = model->now;
        model->total = 0;
        model->elapsed = 0;
        model->runs = 1;
        model->lacks = model->has_run ? LACKS_START : 0;
    }
    model->is_known = true;
    if (model->is_paused || model->since > model->start)
        model->lacks |= LACKS_STRETCH;
}

static void upset(struct model *model, enum upset what)
{
    const bool is_gap = what == PAUSE || what == HOTPLUG || (what == RESUME && model->is_paused);

    model->was_upset = model->was_upset || is_gap || what == RESTART;
    model->since = is_gap || what == RESTART ? model->now : model->since;
    model->is_paused = what == PAUSE || (model->is_paused && what != RESUME && what != RESTART);
    model->lacks |= is_gap && model->exists ? LACKS_STRETCH : 0;
    model->is_known = model->is_known && what != RESTART;
    if (what == END && model->exists) {
        model->exists = model->has_run = false;
        model->ended_at = model->now;
    } else if (what == BEGIN ? !model->exists : what == RESTART && model->exists) {
        model->exists = true;
        start_target(model);
    }
}

static void take_step(struct model *model, uint64_t upsets)
{
    const enum upset what = (enum upset)(UPSET_COUNT - 1 - random_below(upsets));

    if (random_below(3) == 0)
        upset(model, what);

    const uint64_t calls = model->exists ? random_below(3) * 1000 : 0;
    const bool loses = model->is_paused || model->since == model->now;
    /* What runs while the agent restarts is lost, and the new one sees that it has run. */
    if (calls > 0 && model->since == model->now && model->start == model->now && !model->is_paused)
        model->lacks |= LACKS_START;
    model->total += loses ? 0 : calls;
    model->has_run = model->has_run || calls > 0;
    model->elapsed += model->exists;
    model->truth[model->now + 1] = model->truth[model->now] + calls;
    model->now++;
    model->is_known = model->is_known && (model->exists || model->now < model->ended_at + LINGER);
}

static struct sample *sample_of(const struct model *model)
{
    struct sample *sample = alloc_array(1, sizeof(*sample) + sizeof(*sample->events));

    *sample = (struct sample){model->now * STEP - 0.5,
                              model->is_known,
                              model->is_known,
                              !model->exists,
                              model->start,
                              model->start,
                              model->start * STEP,
                              model->elapsed * STEP,
                              model->runs,
                              {(long double)model->elapsed * STEP * SECOND}};
    sample->events[0] =
        (struct event_sample){model->exists && model->is_paused ? NAN : (long double)model->total, NAN, NAN,
                              model->lacks, model->is_paused ? NAN : (long double)model->since};
    return sample;
}

/* The steps whose counts a sample could have had: a run that no sample has is in no report. */
struct seen {
    uint64_t calls;
    int serial; /* of the last sample that had the job */
    int until;
};

static void follow(struct seen *seen, const struct model *model, const struct tally *tally, bool is_first)
{
    const bool is_same = tally->has_samples && seen->serial == model->start;
    const int from = is_same                                         ? seen->until
                     : is_first && model->start * STEP < tally->from ? model->now
                                                                     : model->start;

    seen->calls += model->truth[model->now] - model->truth[from];
    seen->serial = model->start;
    seen->until = model->now;
}

TEST(a_total_is_exact_or_marked_and_with_no_upset_it_is_exact)
{
    struct column column = {0};
    size_t exact = 0;
    size_t marked = 0;

    for (int round = 0; round < 10 * ROUNDS; round++) {
        const int from = round % 2 ? (int)random_below(STEPS / 2) : 0;
        const uint64_t upsets = round % 3 ? UPSET_COUNT : 2;
        struct model model = {.now = 1};
        struct seen seen = {0};
        struct tally tally;
        bool is_first = true;

        tally_init(&tally, &VEC_OF(&column), from * STEP);
        while (model.now <= STEPS) {
            take_step(&model, upsets);
            if (model.now <= from || (model.now % 3 != 0 && random_below(2)))
                continue;

            AUTO_FREE struct sample *sample = sample_of(&model);
            if (model.is_known)
                follow(&seen, &model, &tally, is_first);
            tally_take(&tally, sample);
            is_first = false;
        }
        tally_finish(&tally);

        const struct total *total = tally.report.totals.items[0];
        /* The model has observed a cgroup's times for all of its life. */
        assert_true(fmax(tally.report.times[TIME_OBSERVED], 0) == fmax(tally.report.elapsed, 0) * SECOND);
        if (!isnan(total->value)) {
            assert_true(total->lacks ? total->value <= seen.calls : total->value == seen.calls);
            assert_true(model.was_upset || !total->lacks);
            *(total->lacks ? &marked : &exact) += 1;
        }
        tally_clear(&tally);
    }
    assert_true(exact > ROUNDS && marked > ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_total_is_exact_or_marked_and_with_no_upset_it_is_exact),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

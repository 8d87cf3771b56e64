#include "cli/hot/notes.h"

#include <inttypes.h>

#include "cli/source.h"
#include "util/pid_namespace.h"

/* Of the event, and as a number of periods: more than both is worth a note. */
#define MUCH_UNSAMPLED 0.2
#define PERIODS_UNSAMPLED 20

/* Each new thread starts a period of its own, and what it does before the end of that leaves no record. */
static void note_unsampled(struct profile *profile, const struct target *target,
                           const struct samplers *samplers)
{
    const bool is_of_threads = target->form == OF_COMMAND || target->form == OF_PROCESS;
    const double count =
        is_of_threads && profile->lost + profile->throttles == 0 ? samplers_count(samplers) : 0;

    if (count - profile->events > MAX(count * MUCH_UNSAMPLED, PERIODS_UNSAMPLED * profile_period(profile)))
        vec_append(&profile->notes,
                   alloc_format("The records stand for only %.0f%% of the event, as when threads end before "
                                "their first one. -G or --system samples those too.",
                                100 * profile->events / count));
    else if (profile->records == 0)
        vec_append(
            &profile->notes,
            alloc_text(
                "There are no records: the target did not run, or the event did not happen often enough."));
}

static void note_gaps(struct profile *profile, const struct target *target, const struct samplers *samplers)
{
    AUTO_FREE char *description = source_fetch_text("papi.client.sampler");
    struct vec *notes = &profile->notes;
    bool may_have_lost = false;

    vec_for_each (const struct ring, ring, &samplers->rings)
        may_have_lost = may_have_lost || ring->may_have_lost;
    if (strcmp(description, samplers->description) != 0)
        vec_append(notes, alloc_text("A CPU came or went, and was not recorded for all of the time."));
    else if ((long)samplers->cpu_count < sysconf(_SC_NPROCESSORS_ONLN))
        vec_append(notes, alloc_format("Only %zu CPUs were recorded: the others lack the event, or the "
                                       "agent's config leaves them out.",
                                       samplers->cpu_count));
    if (may_have_lost)
        vec_append(
            notes,
            alloc_text(
                "A buffer was full at the end, so more records may be lost than are counted; raise -c."));
    if (profile->throttles > 0)
        vec_append(notes,
                   alloc_format("Recording stopped %" PRIu64
                                " times, as overflows came too fast. Those are not among the lost; raise -c.",
                                profile->throttles));
    if (profile->idle > 0)
        vec_append(notes,
                   alloc_format("%" PRIu64 " records of idle CPUs%s are left out.", profile->idle,
                                pid_namespace_is_first() ? "" : ", or from outside this PID namespace,"));
    if (target_is_gone(target))
        vec_append(notes, alloc_text("The target has gone, and the records end there."));
}

static void note_names(struct profile *profile, const struct tasks *tasks)
{
    const struct jits *jits = &tasks->jits;
    struct vec *notes = &profile->notes;
    bool has_unknown = false;

    vec_for_each (const struct place, place, &tasks->objects.places.all)
        has_unknown = has_unknown || (place->code == CODE_NATIVE && place_is_unknown(place));
    if (profile->cut > 0)
        vec_append(notes,
                   alloc_format("%" PRIu64 " of the stacks are cut: they are deeper than --stack copies, or "
                                "have code with neither tables nor frame pointers.",
                                profile->cut));
    if (profile->without_room > 0)
        vec_append(notes,
                   alloc_format("%" PRIu64
                                " records lack their callers, as there were too many different stacks.",
                                profile->without_room));
    if (has_unknown)
        vec_append(notes, alloc_format(
                              "%s is code with no symbols, or of a process that this user may not read.",
                              profile->has_calls ? "[unknown], or a file's name in brackets," : "[unknown]"));
    if (jits->refusal)
        vec_append(notes, alloc_text(jits->refusal));
    else if (jits->lacks_map)
        vec_append(notes, alloc_text("Code from a JIT has names only with a /tmp/perf-PID.map: use node "
                                     "--perf-basic-prof, python -X perf, or jcmd PID Compiler.perfmap."));
}

void notes_add(struct profile *profile, const struct target *target, const struct samplers *samplers,
               const struct tasks *tasks)
{
    note_gaps(profile, target, samplers);
    note_unsampled(profile, target, samplers);
    note_names(profile, tasks);
}

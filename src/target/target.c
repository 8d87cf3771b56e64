#include "target/target.h"

struct target *target_new(enum target_kind kind, int id, struct attribution *attribution)
{
    return ALLOC(struct target, .kind = kind, .id = id, .attribution = attribution, .pidfd = -1);
}

void target_begin(struct target *target, uint64_t time)
{
    target->began_at = target->resumed_at = time;
    target->began_on = target->whole_on = time + clock_epoch_offset();
    target->elapsed = 0;
    target->runs = 1;
}

void target_note_gap(struct target *target)
{
    target->has_gap = true;
    target->whole_on = clock_now() + clock_epoch_offset();
}

uint64_t target_elapsed(const struct target *target)
{
    return target->elapsed + (target->is_live ? clock_now() - target->resumed_at : 0);
}

void target_backdate_end(struct target *target, uint64_t time)
{
    if (time >= target->resumed_at && time < target->ended_at)
        target->elapsed -= target->ended_at - time;
}

void target_check_start(struct target *target, const char *root)
{
    target->start = cgroups_has_run(root, target->name) ? START_MISSED : START_SEEN;
}

void target_rename(struct target *target, const char *command)
{
    AUTO_FREE char *name = escape_text(command, " ,");

    free(target->name);
    target->name = alloc_text(name);
}

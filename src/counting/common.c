#include "counting/common.h"

#include <stdlib.h>
#include <sys/param.h>

#include "util/alloc.h"

#define RETRY_AFTER SECOND

void common_wake_in(struct common *common, uint64_t delay)
{
    const uint64_t then = common->clock->now() + delay;

    common->wake_at = MIN(common->wake_at, then);
}

bool common_has_time(struct common *common)
{
    if (common->clock->now() <= common->deadline)
        return true;
    common->wake_at = 0;
    return false;
}

bool progress_is_due(const struct progress *progress, struct common *common)
{
    if (progress->version != common->version ||
        (progress->trouble && progress->retry_at <= common->clock->now()))
        return common_has_time(common);
    if (progress->trouble)
        common->wake_at = MIN(common->wake_at, progress->retry_at);
    return false;
}

int progress_note(struct progress *progress, struct common *common, int error, const struct reason *why)
{
    const bool is_new = !progress->trouble;

    free(progress->trouble);
    *progress = (struct progress){.version = common->version};
    if (error == 0)
        return 0;
    progress->trouble = alloc_text(why->text);
    progress->retry_at = common->clock->now() + RETRY_AFTER;
    common_wake_in(common, RETRY_AFTER);
    return is_new && common->strict ? error : 0;
}

const char *progress_trouble(const struct progress *progress)
{
    return progress->trouble ? progress->trouble : "they are still being opened";
}

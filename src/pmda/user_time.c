#include "pmda/user_time.h"

/* A debt of up to this long is let pass, so that a user who comes after a pause never waits. */
#define CREDIT (2 * SECOND)

enum {
    /* The work is paid for with so many times its length. */
    PRICE_FOR_ONE = 4,
    PRICE_FOR_ALL = 2,
};

struct user_time {
    int uid; /* first, for tree_by_number() */
    uint64_t paid_at;
};

static struct user_time *time_of(struct user_times *times, uint32_t uid)
{
    const struct user_time key = {.uid = (int)uid};
    struct user_time *known = tree_find(&times->by_uid, &key, tree_by_number);

    return known ? known : tree_add(&times->by_uid, ALLOC_COPY(key), tree_by_number);
}

int user_times_check(struct user_times *times, uint32_t uid, struct reason *why)
{
    if (MAX(time_of(times, uid)->paid_at, times->paid_at) <= clock_now() + CREDIT)
        return 0;
    return reason_set(why, -EUSERS,
                      "users' requests have had their share of the agent's time; try again in a few seconds");
}

void user_times_charge(struct user_times *times, uint32_t uid, uint64_t began)
{
    struct user_time *own = time_of(times, uid);
    const uint64_t taken = clock_now() - began;

    own->paid_at = MAX(own->paid_at, began) + taken * PRICE_FOR_ONE;
    times->paid_at = MAX(times->paid_at, began) + taken * PRICE_FOR_ALL;
}

void user_times_clear(struct user_times *times)
{
    tdestroy(times->by_uid, free);
    *times = (struct user_times){0};
}

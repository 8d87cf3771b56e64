/* The agent's time that the stores of users take. While it is in one, every other client of pmcd waits. */
#pragma once

#include "util/util.h"

/* Zeroed, none has taken any. */
struct user_times {
    void *by_uid;
    uint64_t paid_at; /* of all users together */
};

/* Returns -EUSERS while the user, or all users together, have taken more than their share. */
int user_times_check(struct user_times *times, uint32_t uid, struct reason *why);
/* For the time from `began` until now. */
void user_times_charge(struct user_times *times, uint32_t uid, uint64_t began);
void user_times_clear(struct user_times *times);

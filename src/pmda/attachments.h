/* The words that were attached by a store or by [start], and not only for a client. */
#pragma once

#include "stat/collector.h"

struct attachment {
    char *word; /* as papi.control.attach gives it */
    bool is_stored;
};

/* Zeroed, it is empty. */
struct attachments {
    struct vec all;
    void *by_word;
};

/* For a list that has just been attached. */
void attachments_add(struct attachments *attachments, const struct collector *collector, const char *list,
                     bool is_stored);
bool attachments_have(const struct attachments *attachments, const char *word);
/* Forgets what has been detached, and processes that have exited. */
void attachments_prune(struct attachments *attachments, const struct collector *collector);
void attachments_clear(struct attachments *attachments);

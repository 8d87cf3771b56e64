/* Sentences that hold for some nodes. Each is said once, with the names of those nodes. */
#pragma once

#include "util/util.h"

/* The sentence and the name must outlast the remarks. */
void remarks_add(struct vec *remarks, const char *sentence, const char *host);
/* Appends the sentences, for the caller to free. One that holds for all of the nodes names none. */
void remarks_list(const struct vec *remarks, size_t nodes, struct vec *notes);
void remarks_clear(struct vec *remarks);

/* As "a, b and c", with only the first few of many. The caller frees it. */
char *remarks_name_hosts(const struct vec *hosts);

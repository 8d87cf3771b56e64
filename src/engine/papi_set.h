/* One multiplexed PAPI EventSet that counts every process on one CPU. */
#pragma once

#include "engine/gauge.h"
#include "util/reason.h"
#include "util/vec.h"

struct papi_set;

/* Returns -EOPNOTSUPP if PAPI can make no such set on this machine. */
int papi_set_check(int cpu, struct reason *why);

/* A stopped set of `terms`, whose encodings all differ. Destroy no other set before starting it. */
int papi_set_build(struct papi_set **built, int cpu, const struct vec *terms, struct reason *why);
int papi_set_start(struct papi_set *set, struct reason *why);
void papi_set_stop(struct papi_set *set);
void papi_set_destroy(struct papi_set *set);

size_t papi_set_size(const struct papi_set *set);
/* The sample of the term with that encoding, or NULL. */
struct reading *papi_set_find(struct papi_set *set, const struct encoding *encoding);
/* Updates the samples. Returns false if the counters have stopped for good. */
bool papi_set_read(struct papi_set *set);

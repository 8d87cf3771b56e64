/* Names that perf and Intel's manuals have, and libpfm4 lacks. */
#pragma once

#include "util/util.h"

/* Our spelling of one of perf's other words, such as l1d-read-miss; or NULL. The caller frees it. */
char *synonyms_of_perf(const char *word);
/* Whether it is one of the times that perf takes itself. */
bool synonyms_is_of_tool(const char *word);

struct fixed_counter {
    const char *spelling; /* Intel's, as libpfm4 would write it */
    const char *name;     /* of the event that counts the same */
};

/* By a name such as CPU_CLK_UNHALTED__THREAD, in any letter case. NULL also on a CPU that is not Intel's. */
const struct fixed_counter *synonyms_of_intel(const char *name);

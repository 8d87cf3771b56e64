/* Since when each event has counted with no gap. reconcile.c and faults.c call these. */
#pragma once

#include "stat/collector.h"

/* After a change of the evlist, the pause or the holds. */
void gaps_note_wanted(struct collector *collector);
/* After CPUs have come or gone. Tasks run on one for a moment before it has counters, and after it lost them.
 */
void gaps_note_cpus(struct collector *collector);
/* After an update that has left none of the machine's sets pending. */
void gaps_note_counters(struct collector *collector);
/* Each time that its count is found to be false. No total that has a part of that time is whole. */
void gaps_note_fault(struct evsel *evsel);

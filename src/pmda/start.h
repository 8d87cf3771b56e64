/* Applies the config's [start] and what the daemon remembers, in steps that go on between requests. */
#pragma once

#include "pmda/steps.h"

/* Also saves the metric ids. The daemon only lists the steps. */
void start_serving(struct agent *agent, bool is_daemon);
/* After a reload. The daemon returns when the request's time is over. */
void start_again(struct agent *agent);
/* For a trial: applies all of [start]. */
void start_trial(struct agent *agent);

/* Takes one step, and more while there is time. Returns whether any are left. */
bool start_work(struct agent *agent);
/* For a reader's or controller's request: reconcile_begin_request(), and then that. */
void start_begin_request(struct agent *agent);

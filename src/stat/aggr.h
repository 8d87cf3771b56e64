/*
 * Values and states. Call reconcile_begin_request() first: within one request each kernel counter is read at
 * most once, and only if a value needs it.
 */
#pragma once

#include "stat/collector.h"

/* Each is false if there is no true value. Only the first is also for the events of components. */
bool aggr_system(struct collector *collector, const struct event *event, long double *value);
bool aggr_cpu(struct collector *collector, const struct event *event, int cpu, long double *value);
bool aggr_socket(struct collector *collector, const struct event *event, int socket, long double *value);
bool aggr_node(struct collector *collector, const struct event *event, int node, long double *value);
bool aggr_target(struct collector *collector, const struct event *event, struct target *target,
                 long double *value);
/* Of an event that is on, summed over the CPUs. */
struct reading aggr_times(struct collector *collector, const struct event *event);

/* "counting", perhaps with a remark; "paused", "held by ...", that a target has ended, or what is wrong. */
enum state_code aggr_event_state(struct collector *collector, const struct event *event,
                                 struct reason *state);
enum state_code aggr_target_state(struct collector *collector, struct target *target, struct reason *state);
enum state_code aggr_threshold_state(const struct collector *collector, const struct threshold *threshold,
                                     struct reason *state);
/* Returns an error if a PAPI component's EventSet does not work. */
int aggr_check_component(struct collector *collector, int component, struct reason *why);

/* The first CPU on which a counter of the machine's cores is off the PMU at this moment, or -1. */
int aggr_find_taking_turns(struct collector *collector);

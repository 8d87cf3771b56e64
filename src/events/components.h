/* The PAPI library, and the components that it was built with. */
#pragma once

#include "util/util.h"

/* Once for the process; PAPI stays up, since a program that loads the DSO may use it too. */
int components_start(struct reason *why);

/* As "7.0.0.0". The caller frees it. */
char *components_version(void);

int components_count(void);
const char *components_name(int index);
/* By name, in any letter case, or -1. */
int components_find(const char *name);
/* Why the component is off, or NULL if it is active. */
const char *components_trouble(int index);

/* An empty EventSet of the component. Returns PAPI's status; destroy *handle either way. */
int components_new_set(int index, int *handle);
void components_destroy_set(int handle);

/* The index of the perf_event component, or a negative number. */
int components_cpu(void);

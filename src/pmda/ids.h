/*
 * A lasting number for each event name. It is the name's hash, so it outlives a lost file. If another name
 * has that number it is the next free one, and the file remembers who came first.
 */
#pragma once

#include "util/util.h"

enum {
    /* Those below are for presets and the fixed metrics. */
    IDS_FIRST = 1 << 14,
    IDS_END = 1 << 20,
};

struct ids;

/* A missing file is an empty one, and damaged lines are skipped. */
struct ids *ids_load(const char *path);
void ids_free(struct ids *ids);

uint32_t ids_of(struct ids *ids, const char *name);
/* NULL if no name has the id. */
const char *ids_name(const struct ids *ids, uint32_t id);

/* Frees the id of a name, unless it is marked for saving. */
void ids_forget(struct ids *ids, const char *name);
/* Marks the name's id for saving. */
void ids_keep(struct ids *ids, const char *name);
/* Replaces the file in one step, if it lacks an id that is marked. */
int ids_save(struct ids *ids, struct reason *why);

/*
 * Whether targets are counted with BPF or with descriptors of their own. The BPF programs are loaded while
 * something is attached, and this passes their news on to the targets.
 */
#pragma once

#include "stat/collector.h"

/* Before an attach. It returns 0 also where descriptors are to be used. */
int attribution_load(struct collector *collector, struct reason *why);
/* For the word `processes`, once they are loaded or known not to be. */
int attribution_start_perproc(struct collector *collector, struct reason *why);
/* After an attach or a detach, also one that failed. */
void attribution_apply(struct collector *collector);
/* At exit. */
void attribution_unload(struct collector *collector);

/* If it is not known yet, this tries. */
bool attribution_can_use_bpf(struct collector *collector);
/* Which way is in use, and why. */
void attribution_describe(struct collector *collector, struct reason *words);

/* Follows the cgroups and processes that have come and gone. */
void attribution_take_changes(struct collector *collector);
/* The same, and has all that was counted until now reported. */
void attribution_read_all(struct collector *collector);
/* Has what targets of that kind have counted reported, once in a round. */
void attribution_read(struct collector *collector, enum target_kind kind);
/* Frees what is no longer used, and at last the programs. */
void attribution_trim(struct collector *collector);

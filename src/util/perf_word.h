/*
 * The names under table., which mean what a word means to perf. The command and the agent both work one out
 * from the word alone, so that an archive needs no agent: cpu/uops_decoded.dec0,cmask=1/u is
 * table.cpu.UOPS_DECODED__DEC0__cmask_0x1__u.
 */
#pragma once

#include "util/util.h"

#define NAME_OF_TABLES "table."

/* Zeroed, it is empty. */
struct perf_word {
    char *pmu;        /* or NULL */
    char *key;        /* of the event, or NULL if there are only terms */
    struct vec terms; /* as cmask=0x1 */
    char mode;        /* u, k or 0 */
};

/* What an event is found by: UOPS_DECODED__DEC0. The caller frees it. */
char *perf_word_key(const char *event);
/* Takes perf's spelling, or a name under table. Returns false for what is neither. The caller clears the
 * word. */
bool perf_word_parse(struct perf_word *word, const char *text);
/* The caller frees it. */
char *perf_word_name(const struct perf_word *word);
void perf_word_clear(struct perf_word *word);

/* For a local word. */
#define AUTO_CLEAR_WORD __attribute__((cleanup(perf_word_clear)))

#include "catalog/mode.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "catalog/name.h"

enum mode mode_take(char *name)
{
    static const struct {
        const char *word;
        unsigned int on;
        unsigned int off;
    } modifiers[] = {{"u", MODE_USER, 0},   {"u_1", MODE_USER, 0},   {"u_0", 0, MODE_USER},
                     {"k", MODE_KERNEL, 0}, {"k_1", MODE_KERNEL, 0}, {"k_0", 0, MODE_KERNEL}};
    const size_t count = sizeof(modifiers) / sizeof(*modifiers);
    unsigned int on = 0;
    unsigned int off = 0;

    for (char *joint = strstr(name, NAME_MASK_JOINT); joint; joint = strstr(joint, NAME_MASK_JOINT)) {
        char *word = joint + strlen(NAME_MASK_JOINT);
        const char *next = strstr(word, NAME_MASK_JOINT);
        const size_t length = next ? (size_t)(next - word) : strlen(word);
        size_t i = 0;

        while (i < count &&
               (length != strlen(modifiers[i].word) || strncasecmp(word, modifiers[i].word, length) != 0))
            i++;
        if (i == count) {
            joint = word;
            continue;
        }
        on |= modifiers[i].on;
        off |= modifiers[i].off;
        memmove(joint, word + length, strlen(word + length) + 1);
    }
    return (enum mode)((on ? on : MODE_ALL) & ~off);
}

struct event *mode_restrict(const struct event *base, enum mode mode)
{
    char *spelling = alloc_format("%s:%s", base->spelling, mode == MODE_USER ? "u" : "k");
    char *summary = alloc_format("%s (%s mode only)", base->summary, mode == MODE_USER ? "user" : "kernel");
    struct event *event = event_new(spelling, summary);
    const char *refusal = base->refusal;

    for (size_t i = 0; i < base->term_count; i++) {
        struct term term = base->terms[i];

        /* The kernel accepts a mode on its clocks, and then counts all the time. */
        if (encoding_is_clock(&term.encoding))
            refusal = "the kernel's clocks do not tell user from kernel mode";
        else if (term.encoding.mode != MODE_ALL)
            refusal = "PAPI's formula for it sets a mode already";
        term.encoding.mode = mode;
        event_add_term(event, &term);
    }
    event->nanoseconds = base->nanoseconds;
    event->notes = base->notes ? alloc_text(base->notes) : NULL;
    event->refusal = refusal ? alloc_text(refusal) : NULL;
    free(summary);
    free(spelling);
    return event;
}

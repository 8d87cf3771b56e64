#include "events/mode.h"

#include "events/name.h"

/* p asks for precise samples, which changes no count. */
#define MODIFIERS "ukpUKP"

enum mode mode_take(char *name)
{
    static const struct {
        const char *word;
        unsigned int on;
        unsigned int off;
    } modifiers[] = {{"u", MODE_USER, 0},   {"u_1", MODE_USER, 0},   {"u_0", 0, MODE_USER},
                     {"k", MODE_KERNEL, 0}, {"k_1", MODE_KERNEL, 0}, {"k_0", 0, MODE_KERNEL}};
    const size_t count = COUNT_OF(modifiers);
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

enum mode mode_of_letters(const char *letters)
{
    const unsigned int mode =
        (strpbrk(letters, "uU") ? MODE_USER : 0U) | (strpbrk(letters, "kK") ? MODE_KERNEL : 0U);

    if (letters[strspn(letters, MODIFIERS ":")])
        return 0;
    return mode ? (enum mode)mode : MODE_ALL;
}

enum mode mode_take_letters(char *word)
{
    char *cut = NULL;

    for (char *colon = word; !cut && (colon = strchr(colon, ':')); colon++)
        if (colon > word && colon[-1] != ':' && strspn(colon + 1, MODIFIERS) > 0 && mode_of_letters(colon))
            cut = colon;
    if (!cut)
        return 0;

    const enum mode mode = mode_of_letters(cut);
    *cut = '\0';
    return mode;
}

char *mode_add_letters(const char *word, const char *letters)
{
    return alloc_format("%s%s%s", word, strpbrk(letters, "uU") ? ":u" : "",
                        strpbrk(letters, "kK") ? ":k" : "");
}

static const char *why_no_mode(const struct event *event, enum mode mode)
{
    static const char only_cores[] = "only the events of a CPU's core tell user from kernel mode";

    if (event->origin != ORIGIN_CORE && event->origin != ORIGIN_TRACEPOINT)
        return only_cores;
    operand_for_each (const struct operand, operand, event) {
        if (operand->encoding.type == PERF_TYPE_TRACEPOINT && mode == MODE_USER)
            return "a tracepoint is hit in the kernel";
        if (!encoding_is_software(&operand->encoding) && !operand_takes_turns(operand))
            return only_cores;
        /* The kernel accepts a mode on its clocks, and then counts all the time. */
        if (encoding_is_clock(&operand->encoding))
            return "the kernel's clocks do not tell user from kernel mode";
        if (operand->encoding.mode != MODE_ALL && event->origin == ORIGIN_CORE)
            return "it has a mode already";
    }
    return NULL;
}

struct event *mode_restrict(const struct event *base, enum mode mode)
{
    const char *letter = mode == MODE_USER ? "u" : "k";
    const char *refusal = why_no_mode(base, mode);
    AUTO_FREE char *name = alloc_format("%s" NAME_MASK_JOINT "%s", base->name, letter);
    struct event *event = event_copy(base, name);

    alloc_append(&event->spelling, "%s%s", strchr(base->spelling, '/') ? "" : ":", letter);
    alloc_append(&event->summary, " (%s mode only)", mode == MODE_USER ? "user" : "kernel");
    for (size_t i = 0; i < event->operand_count && event->origin == ORIGIN_CORE; i++)
        if (event->operands[i].encoding.type != PERF_TYPE_TRACEPOINT)
            event->operands[i].encoding.mode = mode;
    if (refusal && !event->refusal)
        event->refusal = alloc_text(refusal);
    return event;
}

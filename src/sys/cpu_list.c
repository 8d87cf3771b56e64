#include "sys/cpu_list.h"

#include <ctype.h>

static int take_cpu(const char **text)
{
    char *end;

    if (!isdigit((unsigned char)**text))
        return -1;
    const unsigned long cpu = strtoul(*text, &end, 10);
    *text = end;
    return cpu < CPU_LIMIT ? (int)cpu : -1;
}

int cpu_list_parse(struct cpu_list *list, const char *text)
{
    struct cpu_list parsed = {0};

    while (*text && *text != '\n') {
        if (parsed.end > 0 && *text++ != ',')
            return -EINVAL;

        const int first = take_cpu(&text);
        int last = first;
        if (*text == '-') {
            text++;
            last = take_cpu(&text);
        }
        if (first < 0 || last < first)
            return -EINVAL;

        for (int cpu = first; cpu <= last; cpu++)
            cpu_list_add(&parsed, cpu);
    }
    *list = parsed;
    return 0;
}

void cpu_list_add(struct cpu_list *list, int cpu)
{
    list->bits[cpu / 64] |= UINT64_C(1) << (cpu % 64);
    if (cpu >= list->end)
        list->end = cpu + 1;
}

void cpu_list_fill(struct cpu_list *list)
{
    memset(list->bits, 0xff, sizeof(list->bits));
    list->end = CPU_LIMIT;
}

bool cpu_list_has(const struct cpu_list *list, int cpu)
{
    return cpu >= 0 && cpu < list->end && (list->bits[cpu / 64] >> (cpu % 64) & 1);
}

int cpu_list_next(const struct cpu_list *list, int from)
{
    for (int cpu = from; cpu < list->end; cpu++)
        if (cpu_list_has(list, cpu))
            return cpu;
    return -1;
}

struct cpu_list cpu_list_common(const struct cpu_list *a, const struct cpu_list *b)
{
    struct cpu_list common = {0};

    cpu_list_for_each (cpu, a)
        if (cpu_list_has(b, cpu))
            cpu_list_add(&common, cpu);
    return common;
}

char *cpu_list_text(const struct cpu_list *list)
{
    AUTO_FREE_ITEMS struct vec ranges = {0};

    for (int first = cpu_list_next(list, 0), last; first >= 0; first = cpu_list_next(list, last + 1)) {
        for (last = first; cpu_list_has(list, last + 1);)
            last++;
        vec_append(&ranges, last > first ? alloc_format("%d-%d", first, last) : alloc_format("%d", first));
    }
    return text_join(&ranges, ",");
}

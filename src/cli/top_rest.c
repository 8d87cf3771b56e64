/* The row for all that is not listed. */
#include <math.h>

#include "cli/top.h"

/* With the slash as the least byte, each cgroup comes right before its descendants. */
static int compare_paths(const void *a, const void *b)
{
    const char *left = (*(const struct report *const *)a)->name;
    const char *right = (*(const struct report *const *)b)->name;

    while (*left && *left == *right) {
        left++;
        right++;
    }
    return (*left == '/' ? 1 : *left) - (*right == '/' ? 1 : *right);
}

/* A cgroup's count has those of its descendants. */
static void list_outermost(const struct vec *rows, struct vec *outermost)
{
    AUTO_CLEAR struct vec sorted = {0};
    const struct report *last = NULL;

    vec_append_all(&sorted, rows);
    vec_sort(&sorted, compare_paths);
    vec_for_each (const struct report, row, &sorted)
        if (!last || !cgroups_is_below(row->name, last->name))
            vec_append(outermost, last = row);
}

/* The part of the machine's count that is only the idle task's time. It is not known for an alias. */
static long double idle_part(const struct column *column, long double idle)
{
    if (!column->is_time || strcmp(column->event, "frequency_time") == 0)
        return 0;
    return text_after(column->event, "perf.") ? idle : NAN;
}

void top_work_out_rest(struct report *rest, const struct report *machine, const struct vec *rows,
                       long double idle)
{
    AUTO_CLEAR struct vec outermost = {0};

    list_outermost(rows, &outermost);
    rest->name = alloc_text("(not listed)");
    rest->elapsed = machine->elapsed;
    vec_for_each (struct total, total, &rest->totals) {
        const struct total *whole = machine->totals.items[total_index];

        /* A difference of totals that lack a part may be too high as well as too low. */
        total->value = whole->lacks ? NAN : whole->value - idle_part(total->column, idle);
        vec_for_each (const struct report, row, &outermost) {
            const struct total *part = row->totals.items[total_index];

            total->value -= part->lacks & ~(unsigned int)LACKS_START ? NAN : part->value;
        }
        /* They are not read at the same instant. */
        total->value = total->value < 0 ? 0 : total->value;
    }
}

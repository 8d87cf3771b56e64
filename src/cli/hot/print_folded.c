#include <math.h>

#include "cli/hot/lines.h"
#include "cli/hot/print.h"

/* Other tools take whole numbers. A line's is its events in records of the mean period, and its rest goes on
 * to the next. */
void print_profile_folded(const struct profile *profile, FILE *out)
{
    const double period = profile_period(profile);
    struct lines lines = {0};
    double rest = 0;

    lines_add_all(&lines, profile);
    vec_for_each (const struct line, line, &lines.all) {
        rest += period > 0 ? line->events / period : 0;

        const double count = round(rest);
        if (count < 1)
            continue;
        rest -= count;
        /* That ending is how those tools know the kernel. */
        for (size_t i = 0; i < line->count; i++)
            fprintf(out, "%s%s%s", i > 0 ? ";" : "", line->labels[i]->text,
                    line->labels[i]->code == CODE_KERNEL ? "_[k]" : "");
        fprintf(out, " %.0f\n", count);
    }
    lines_clear(&lines);
}

/* Charts as SVG, for a page that has the classes c0 to c3 for their colours. */
#pragma once

#include "cli/job/facts.h"
#include "cli/metric.h"

/* Some courses over time, each interval as a step. */
struct chart {
    const char *title;
    enum course first;
    unsigned int count;
    double factor;
    bool is_stacked;
    bool is_of_machine;
    const char *names[4]; /* for a legend, if it has several */
};

struct dot {
    double x;
    double y;
};

/* The largest value that the chart has of those moments, or NAN. */
double chart_highest(const struct chart *chart, const struct vec *moments);
/* `limit` is drawn as a dashed line, unless it is NAN. */
void chart_print(const struct chart *chart, const struct vec *moments, struct window time, double highest,
                 double limit, FILE *out);
void chart_print_dots(const struct vec *dots, const char *x_title, const char *y_title, FILE *out);

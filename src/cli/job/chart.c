#include "cli/job/chart.h"

#include "cli/source.h"

/* In the picture's own units, which are about a pixel on a phone. */
enum {
    WIDTH = 300,
    HEIGHT = 130,
    LEFT = 40,
    RIGHT = WIDTH - 6,
    TOP = 8,
    BOTTOM = HEIGHT - 18,
    DAY = 86400,
};

/* The next of 1, 2, 4, 6, 8 and 10 times a power of ten, so that half of it is a round number too. */
static double round_up(double value)
{
    if (!(value > 0) || !isfinite(value))
        return 1;

    const double power = pow(10, floor(log10(value)));
    /* A count that takes turns can pass a round limit by a little. */
    const double digit = value / power / 1.02;
    return power * (digit <= 1 ? 1 : 2 * ceil(digit / 2));
}

static double x_of(double share)
{
    return LEFT + (RIGHT - LEFT) * fmin(fmax(share, 0), 1);
}

static double y_of(double share)
{
    return BOTTOM - (BOTTOM - TOP) * fmin(fmax(share, 0), 1.02);
}

static void begin_picture(const char *title, double top, FILE *out)
{
    fprintf(out, "<svg viewBox='0 0 %d %d' role='img' aria-label='%s'>", WIDTH, HEIGHT, title);
    for (int half = 0; half <= 2; half++)
        fprintf(out, "<path class='grid' d='M%d %.0fH%d'/><text x='%d' y='%.0f' text-anchor='end'>%g</text>",
                LEFT, y_of(half / 2.0), RIGHT, LEFT - 4, y_of(half / 2.0) + 4, top * half / 2);
}

static void print_x_label(int half, const char *text, FILE *out)
{
    fprintf(out, "<text x='%.0f' y='%d' text-anchor='%s'>%s</text>", x_of(half / 2.0), HEIGHT - 4,
            (const char *const[]){"start", "middle", "end"}[half], text);
}

static void print_times(struct window time, FILE *out)
{
    const double length = time.finish - time.start;

    for (int half = 0; half <= 2; half++) {
        struct tm parts;
        char text[32];

        pmLocaltime(&(time_t){(time_t)(time.start + length * half / 2)}, &parts);
        strftime(text, sizeof(text), length > DAY ? "%m-%d %H:%M" : length > 600 ? "%H:%M" : "%T", &parts);
        print_x_label(half, text, out);
    }
}

/* Of the first so many of its courses if they are stacked, and otherwise of the last of those. */
static double value_of(const struct chart *chart, const struct moment *moment, unsigned int count)
{
    double value = 0;

    for (unsigned int i = chart->is_stacked ? 0 : count - 1; i < count; i++)
        value += moment->values[chart->first + i] * chart->factor;
    return value;
}

double chart_highest(const struct chart *chart, const struct vec *moments)
{
    double highest = NAN;

    vec_for_each (const struct moment, moment, moments)
        for (unsigned int count = 1; count <= chart->count; count++)
            highest = fmax(highest, value_of(chart, moment, count));
    return highest;
}

/* An interval with no value leaves a hole. */
static void print_steps(const struct chart *chart, unsigned int index, const struct vec *moments,
                        struct window time, double top, FILE *out)
{
    const double length = fmax(time.finish - time.start, 1e-6);
    double last_end = NAN;

    fprintf(out, "<path class='%s c%u' d='", chart->is_stacked ? "area" : "line", index);
    vec_for_each (const struct moment, moment, moments) {
        const double value = value_of(chart, moment, index + 1);
        const double start = x_of((moment->start - time.start) / length);

        if (isnan(value))
            continue;
        if (fabs(start - last_end) < 0.5)
            fputs("V", out);
        else if (!chart->is_stacked)
            fprintf(out, "M%.1f ", start);
        else if (isnan(last_end))
            fprintf(out, "M%.1f %dV", start, BOTTOM);
        else
            fprintf(out, "V%dH%.1fV", BOTTOM, start);
        last_end = x_of((moment->end - time.start) / length);
        fprintf(out, "%.1fH%.1f", y_of(value / top), last_end);
    }
    if (chart->is_stacked && !isnan(last_end))
        fprintf(out, "V%dz", BOTTOM);
    fputs("'/>", out);
}

void chart_print(const struct chart *chart, const struct vec *moments, struct window time, double highest,
                 double limit, FILE *out)
{
    const double top = round_up(highest);

    fprintf(out, "<figure><figcaption>%s</figcaption>", chart->title);
    begin_picture(chart->title, top, out);
    /* The highest of a stack comes first, and the others cover it from below. */
    for (unsigned int index = chart->count; index-- > 0;)
        print_steps(chart, index, moments, time, top, out);
    if (!isnan(limit))
        fprintf(out, "<path class='limit' d='M%d %.0fH%d'/>", LEFT, y_of(limit / top), RIGHT);
    if (isnan(chart_highest(chart, moments)))
        fprintf(out, "<text x='%.0f' y='%.0f' text-anchor='middle'>not counted</text>", x_of(0.5), y_of(0.7));
    print_times(time, out);
    fputs("</svg><div class='legend'>", out);
    for (unsigned int index = 0; index < chart->count && chart->count > 1; index++)
        fprintf(out, "<span><i class='c%u'></i>%s</span> ", index, chart->names[index]);
    fprintf(out, "%s</div></figure>\n", isnan(limit) ? "" : "dashed: the CPUs given");
}

void chart_print_dots(const struct vec *dots, const char *x_title, const char *y_title, FILE *out)
{
    struct dot top = {0, 0};

    vec_for_each (const struct dot, dot, dots)
        top = (struct dot){fmax(top.x, dot->x), fmax(top.y, dot->y)};
    top = (struct dot){round_up(top.x), round_up(top.y)};
    fprintf(out, "<figure class='wide'><figcaption>%s</figcaption>", y_title);
    begin_picture(y_title, top.y, out);
    fputs("<path class='dots c0' d='", out);
    vec_for_each (const struct dot, dot, dots)
        fprintf(out, "M%.0f %.0fh0", x_of(dot->x / top.x), y_of(dot->y / top.y));
    fputs("'/>", out);
    for (int half = 0; half <= 2; half++) {
        AUTO_FREE char *label = alloc_format("%g", top.x * half / 2);

        print_x_label(half, label, out);
    }
    fprintf(out, "</svg><div class='legend'>%s</div></figure>\n", x_title);
}

/* A flame graph. It has no script and no link, so it is safe to open and to pass on. */
#include <locale.h>

#include "cli/hot/lines.h"
#include "cli/hot/print.h"
#include "cli/output.h"

/* In pixels. */
#define CHARACTER_WIDTH 7.25
#define LEAST_WIDTH 0.5

enum {
    WIDTH = 1200,
    MARGIN = 10,
    ROW_HEIGHT = 18,
    TOP = 62,
    LINE_CHARACTERS = 160,
};

struct box {
    const struct label *label;
    size_t level;
    double start; /* as shares of the whole */
    double share;
};

/* The lines are sorted, so a box lasts while they begin alike. Returns the number of levels. */
static size_t list_boxes(const struct lines *lines, double whole, struct vec *boxes)
{
    double starts[STACK_DEPTH + 3] = {0};
    const struct line *last = NULL;
    double at = 0;
    size_t levels = 0;

    for (size_t i = 0; i <= lines->all.count && whole > 0; i++) {
        const struct line *line = i < lines->all.count ? lines->all.items[i] : NULL;
        const size_t same = last && line ? lines_in_common(last, line) : 0;

        for (size_t level = same; last && level < last->count; level++) {
            if ((at - starts[level]) * WIDTH < LEAST_WIDTH)
                break;
            vec_append(boxes,
                       ALLOC(struct box, last->labels[level], level, starts[level], at - starts[level]));
            levels = MAX(levels, level + 1);
        }
        for (size_t level = same; line && level < line->count; level++)
            starts[level] = at;
        at += line ? line->events / whole : 0;
        last = line;
    }
    return levels;
}

/* A name has the same shade in every picture. */
static void print_colour(const struct label *label, FILE *out)
{
    static const unsigned int darkest[][3] = {[CODE_NATIVE] = {245, 150, 90},
                                              [CODE_KERNEL] = {130, 175, 235},
                                              [CODE_JIT] = {130, 205, 120},
                                              [CODE_NONE] = {205, 205, 205}};
    const unsigned int *base = darkest[label->code];
    const unsigned int shade = label->code == CODE_NONE ? 0 : text_hash(label->text) % 48;

    fprintf(out, "#%02x%02x%02x", MIN(base[0] + shade, 255), MIN(base[1] + shade, 255),
            MIN(base[2] + shade / 2, 255));
}

static void print_box(const struct box *box, size_t levels, FILE *out)
{
    const char *text = box->label->text;
    const double x = MARGIN + box->start * (WIDTH - 2 * MARGIN);
    const double width = box->share * (WIDTH - 2 * MARGIN);
    const size_t y = TOP + (levels - 1 - box->level) * ROW_HEIGHT;
    const size_t room = width > 6 ? (size_t)((width - 6) / CHARACTER_WIDTH) : 0;

    fputs("<g><title>", out);
    output_markup(text, SIZE_MAX, out);
    fprintf(out, " (%.2f%%)</title><rect x=\"%.2f\" y=\"%zu\" width=\"%.2f\" height=\"%d\" fill=\"",
            100 * box->share, x, y, width, ROW_HEIGHT);
    print_colour(box->label, out);
    fputs("\"/>", out);
    if (room >= strlen("abc..") || room >= strlen(text)) {
        fprintf(out, "<text x=\"%.2f\" y=\"%zu\">", x + 3, y + ROW_HEIGHT - 5);
        output_markup(text, strlen(text) > room ? room - strlen("..") : room, out);
        fputs(strlen(text) > room ? "..</text>" : "</text>", out);
    }
    fputs("</g>\n", out);
}

/* Appends its lines. */
static void wrap(const char *sentence, struct vec *wrapped)
{
    AUTO_FREE char *safe = output_safe(sentence);

    for (const char *rest = safe; *rest;) {
        const char *space = strlen(rest) > LINE_CHARACTERS ? memrchr(rest, ' ', LINE_CHARACTERS) : NULL;
        const size_t length = space ? (size_t)(space - rest) + 1 : strnlen(rest, LINE_CHARACTERS);

        vec_append(wrapped, alloc_format("%.*s", (int)length, rest));
        rest += length;
    }
}

static void print_line(const char *text, size_t y, bool is_bold, FILE *out)
{
    fprintf(out, "<text x=\"%d\" y=\"%zu\"%s>", MARGIN, y,
            is_bold ? " font-size=\"15\" font-weight=\"bold\"" : "");
    output_markup(text, SIZE_MAX, out);
    fputs("</text>\n", out);
}

void print_profile_svg(const struct profile *profile, FILE *out)
{
    const locale_t plain = alloc_checked(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    const locale_t before = uselocale(plain);
    AUTO_FREE char *title = print_profile_title(profile);
    AUTO_FREE_ITEMS struct vec boxes = {0};
    AUTO_FREE_ITEMS struct vec notes = {0};
    struct lines lines = {0};

    lines_add_all(&lines, profile);
    vec_for_each (const char, note, &profile->notes)
        wrap(note, &notes);

    const size_t levels = list_boxes(&lines, profile->events, &boxes);
    const size_t bottom = TOP + (levels + 1) * ROW_HEIGHT + MARGIN / 2;
    const size_t height = bottom + notes.count * ROW_HEIGHT - MARGIN;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" font-family=\"monospace\" "
            "font-size=\"12\">\n"
            "<style>g rect { stroke: white; stroke-width: 0.5 } g:hover rect { stroke: black }</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, height);
    print_line(title, 24, true, out);
    print_line("Each box stands on its caller, and is as wide as its share. Point at one for its name. "
               "Orange is native code, green is from a JIT, blue is the kernel.",
               46, false, out);
    vec_for_each (const struct box, box, &boxes)
        print_box(box, levels, out);
    vec_for_each (const char, note, &notes)
        print_line(note, bottom + note_index * ROW_HEIGHT, false, out);
    fputs("</svg>\n", out);
    lines_clear(&lines);
    uselocale(before);
    freelocale(plain);
}

#include "cli/hot/lines.h"

struct of_place {
    const struct place *place;
    const struct label *label;
};

static int compare_labels(const void *a, const void *b)
{
    const struct label *left = a;
    const struct label *right = b;
    const int order = strcmp(left->text, right->text);

    return order ? order : COMPARE(left->code, right->code);
}

static const struct label *get_label(struct lines *lines, const char *raw, enum code code)
{
    AUTO_FREE char *escaped = escape_text(*raw ? raw : UNKNOWN, " %,\"'*?[");
    struct label *label = ALLOC(struct label, alloc_array(3 * strlen(escaped) + 1, 1), code);
    char *out = label->text;

    for (const char *at = escaped; *at; at++)
        out = *at == ';' ? stpcpy(out, "%3B") : mempcpy(out, at, 1);

    const struct label *known = tree_add(&lines->labels, label, compare_labels);
    if (known != label) {
        free(label->text);
        free(label);
    }
    return known;
}

static int compare_places(const void *a, const void *b)
{
    return tree_by_address(((const struct of_place *)a)->place, ((const struct of_place *)b)->place);
}

/* Code with no name goes by its file. */
static const struct label *label_of(struct lines *lines, const struct place *place)
{
    const struct of_place *known =
        tree_find(&lines->of_places, &(struct of_place){place, NULL}, compare_places);

    if (known)
        return known->label;

    const char *file = strrchr(place->object, '/');
    AUTO_FREE char *text = !place_is_unknown(place) ? alloc_text(place->function)
                           : file                   ? alloc_format("[%s]", file + 1)
                                                    : alloc_text(place->object);
    known = tree_add(&lines->of_places, ALLOC(struct of_place, place, get_label(lines, text, place->code)),
                     compare_places);
    return known->label;
}

void lines_add(struct lines *lines, const struct owner *owner, const struct stack_sum *sum, bool has_owner)
{
    const size_t of_owner = !has_owner ? 0 : strcmp(owner->command, owner->thread) == 0 ? 1 : 2;
    size_t count = of_owner;

    for (const struct call *call = sum->call; call; call = call->caller)
        count++;

    struct line *line = alloc_array(1, sizeof(*line) + count * sizeof(const struct label *));
    *line = (struct line){sum->records, sum->events, count};
    for (size_t i = 0; i < of_owner; i++)
        line->labels[i] = get_label(lines, i == 0 ? owner->command : owner->thread, CODE_NONE);
    for (const struct call *call = sum->call; call; call = call->caller)
        line->labels[--count] = label_of(lines, place_final(call->place));
    vec_append(&lines->all, line);
}

void lines_add_all(struct lines *lines, const struct profile *profile)
{
    AUTO_CLEAR struct vec owners = {0};

    tree_list(profile->owners, &owners);
    vec_for_each (const struct owner, owner, &owners) {
        AUTO_CLEAR struct vec sums = {0};

        tree_list(owner->sums, &sums);
        vec_for_each (const struct stack_sum, sum, &sums)
            lines_add(lines, owner, sum, true);
    }
    lines_merge(lines);
}

size_t lines_in_common(const struct line *a, const struct line *b)
{
    size_t count = 0;

    while (count < MIN(a->count, b->count) && a->labels[count] == b->labels[count])
        count++;
    return count;
}

static int compare_lines(const void *a, const void *b)
{
    const struct line *left = *(const struct line *const *)a;
    const struct line *right = *(const struct line *const *)b;
    const size_t same = lines_in_common(left, right);

    if (same == MIN(left->count, right->count))
        return (left->count > same) - (right->count > same);
    return compare_labels(left->labels[same], right->labels[same]);
}

static bool keep_if_new(void *item, void *context)
{
    struct line **last = context;
    struct line *line = item;

    if (!*last || compare_lines(last, &line) != 0) {
        *last = line;
        return true;
    }
    (*last)->records += line->records;
    (*last)->events += line->events;
    free(line);
    return false;
}

void lines_merge(struct lines *lines)
{
    struct line *last = NULL;

    vec_sort(&lines->all, compare_lines);
    vec_filter(&lines->all, keep_if_new, &last);
}

static void free_label(void *label)
{
    free(((struct label *)label)->text);
    free(label);
}

void lines_clear(struct lines *lines)
{
    vec_free_items(&lines->all);
    tdestroy(lines->of_places, free);
    tdestroy(lines->labels, free_label);
    *lines = (struct lines){0};
}

#include "cli/job/remarks.h"

enum {
    NAMES_SHOWN = 12
};

struct remark {
    const char *sentence;
    struct vec hosts;
};

void remarks_add(struct vec *remarks, const char *sentence, const char *host)
{
    struct remark *same = NULL;

    vec_for_each (struct remark, remark, remarks)
        same = strcmp(remark->sentence, sentence) == 0 ? remark : same;
    if (!same) {
        same = ALLOC(struct remark, .sentence = sentence);
        vec_append(remarks, same);
    }
    vec_append(&same->hosts, host);
}

char *remarks_name_hosts(const struct vec *hosts)
{
    const size_t shown = hosts->count > NAMES_SHOWN + 1 ? NAMES_SHOWN : hosts->count;
    char *text = alloc_text("");

    for (size_t i = 0; i < shown; i++)
        alloc_append(&text, "%s%s",
                     i == 0                  ? ""
                     : i + 1 == hosts->count ? " and "
                                             : ", ",
                     (const char *)hosts->items[i]);
    if (shown < hosts->count)
        alloc_append(&text, " and %zu others", hosts->count - shown);
    return text;
}

void remarks_list(const struct vec *remarks, size_t nodes, struct vec *notes)
{
    vec_for_each (const struct remark, remark, remarks) {
        AUTO_FREE char *names = remarks_name_hosts(&remark->hosts);

        vec_append(notes, remark->hosts.count >= nodes ? alloc_text(remark->sentence)
                                                       : alloc_format("On %s: %s", names, remark->sentence));
    }
}

void remarks_clear(struct vec *remarks)
{
    vec_for_each (struct remark, remark, remarks)
        vec_clear(&remark->hosts);
    vec_free_items(remarks);
}

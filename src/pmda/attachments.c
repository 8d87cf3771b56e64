#include "pmda/attachments.h"

#include "stat/attach.h"

static struct attachment *find(const struct attachments *attachments, const char *word)
{
    return tree_find(&attachments->by_word, &(struct attachment){.word = (char *)word}, tree_by_name);
}

void attachments_add(struct attachments *attachments, const struct collector *collector, const char *list,
                     bool is_stored)
{
    AUTO_FREE_ITEMS struct vec words = {0};

    attach_spell(&collector->targets, list, &words);
    vec_for_each (const char, word, &words) {
        struct attachment *attachment = find(attachments, word);

        if (!attachment) {
            attachment = ALLOC(struct attachment, .word = alloc_text(word));
            vec_append(&attachments->all, tree_add(&attachments->by_word, attachment, tree_by_name));
        }
        attachment->is_stored = attachment->is_stored || is_stored;
    }
}

bool attachments_have(const struct attachments *attachments, const char *word)
{
    return find(attachments, word) != NULL;
}

static void free_attachment(void *attachment)
{
    free(((struct attachment *)attachment)->word);
    free(attachment);
}

void attachments_prune(struct attachments *attachments, const struct collector *collector)
{
    AUTO_FREE_ITEMS struct vec words = {0};
    void *attached = NULL;
    size_t kept = 0;

    attach_list(&collector->targets, collector->perproc.is_on, &words);
    vec_for_each (const char, word, &words)
        tree_add(&attached, word, tree_by_text);
    vec_for_each (struct attachment, attachment, &attachments->all) {
        if (tree_find(&attached, attachment->word, tree_by_text)) {
            attachments->all.items[kept++] = attachment;
        } else {
            tdelete(attachment, &attachments->by_word, tree_by_name);
            free_attachment(attachment);
        }
    }
    attachments->all.count = kept;
    tree_clear(&attached);
}

void attachments_clear(struct attachments *attachments)
{
    tdestroy(attachments->by_word, free_attachment);
    vec_clear(&attachments->all);
}

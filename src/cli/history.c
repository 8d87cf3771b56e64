#include "cli/history.h"

#include "util/managers.h"

static double read_start(void)
{
    pmLogLabel label = {0};

    pmGetArchiveLabel(&label);
#ifdef PMAPI_VERSION_4
    return source_seconds(&label.start);
#else
    return source_seconds(&label.ll_start);
#endif
}

static void keep_metric(struct history *history, struct metric *metric)
{
    if (tree_add(&history->by_name, metric, tree_by_name) == metric) {
        vec_append(&history->metrics, metric);
        return;
    }
    free(metric->name);
    free(metric);
}

bool history_is_of_cgroups(const char *metric)
{
    return text_after(metric, "papi.cgroup.") || text_after(metric, "papi.attached.cgroup");
}

void history_note_damages(const struct history *history, struct vec *notes)
{
    vec_for_each (const char, damage, &history->damages)
        vec_append(notes, alloc_format("On %s, %s.", history->name, damage));
}

/* Returns the instance domain of the cgroups, or PM_INDOM_NULL. */
static pmInDom learn_metrics(struct history *history)
{
    AUTO_FREE_ITEMS struct vec names = {0};
    pmInDom of_cgroups = PM_INDOM_NULL;

    pmTraversePMNS_r("papi", text_append_copy, &names);
    vec_for_each (const char, name, &names) {
        pmDesc desc;

        if (pmLookupName(1, &name, &desc.pmid) < 0 || pmLookupDesc(desc.pmid, &desc) < 0)
            continue;
        if (history_is_of_cgroups(name))
            of_cgroups = desc.indom;
        keep_metric(history, ALLOC(struct metric, alloc_text(name), desc, 0, 0));
    }
    return of_cgroups;
}

static int compare_words(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void learn_cgroups(struct archive *archive, pmInDom indom)
{
    AUTO_FREE int *ids = NULL;
    AUTO_FREE char **names = NULL;
    const int count = indom == PM_INDOM_NULL ? 0 : pmGetInDomArchive(indom, &ids, &names);

    archive->words = alloc_array(2 * (size_t)MAX(count, 0) + 1, sizeof(*archive->words));
    for (int i = 0; i < count; i++) {
        const char *slash = strrchr(names[i], '/');
        AUTO_FREE char *job = managers_job(names[i]);

        archive->words[archive->word_count++] = text_hash(slash ? slash + 1 : names[i]);
        if (job || strstr(names[i], "kubepods"))
            archive->words[archive->word_count++] = text_hash(job ? job : HISTORY_ANY_POD);
        archive->has_sluids = archive->has_sluids || (job && *job == 's');
    }
    qsort(archive->words, archive->word_count, sizeof(*archive->words), compare_words);
}

/* Of two that start together, the longer is the day's and the shorter a part of it. */
static int compare_archives(const void *a, const void *b)
{
    const struct archive *left = *(const struct archive *const *)a;
    const struct archive *right = *(const struct archive *const *)b;

    return left->start != right->start ? COMPARE(left->start, right->start) : COMPARE(right->end, left->end);
}

void history_add(struct history *history, const char *path)
{
    pcp_time end;
    struct archive *archive =
        ALLOC(struct archive, .path = alloc_text(path), .start = read_start(), .end = NAN);

    if (pmGetArchiveEnd(&end) >= 0)
        archive->end = source_seconds(&end);
    learn_cgroups(archive, learn_metrics(history));
    vec_append(&history->archives, archive);
    vec_sort(&history->archives, compare_archives);
}

void history_merge(struct history *history, struct history *other)
{
    vec_append_all(&history->archives, &other->archives);
    vec_sort(&history->archives, compare_archives);
    vec_append_all(&history->damages, &other->damages);
    tree_clear(&other->by_name);
    vec_for_each (struct metric, metric, &other->metrics)
        keep_metric(history, metric);
    vec_clear(&other->metrics);
    vec_clear(&other->damages);
    vec_clear(&other->archives);
    free(other->folder);
    free(other->host);
    free(other);
}

struct window history_span(const struct history *history)
{
    struct window span = {NAN, NAN};

    vec_for_each (const struct archive, archive, &history->archives)
        span = (struct window){fmin(span.start, archive->start),
                               fmax(span.finish, fmax(archive->start, archive->end))};
    return span;
}

static bool may_have(const struct archive *archive, const struct vec *words)
{
    vec_for_each (const char, word, words)
        if (bsearch(&(uint32_t){text_hash(word)}, archive->words, archive->word_count,
                    sizeof(*archive->words), compare_words))
            return true;
    return false;
}

struct window history_span_of(const struct history *history, const struct vec *words)
{
    struct window span = {NAN, NAN};

    vec_for_each (const struct archive, archive, &history->archives)
        if (may_have(archive, words))
            span = (struct window){fmin(span.start, archive->start),
                                   fmax(span.finish, isnan(archive->end) ? INFINITY : archive->end)};
    return span;
}

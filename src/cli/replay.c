#include "cli/replay.h"

#include "cli/crash.h"

static struct {
    struct history *history;
    double from;
    size_t next;             /* of its archives */
    struct archive *archive; /* that is open, or NULL */
    int context;
    unsigned int openings;
    bool is_reading;   /* the open one */
    double last_time;  /* of the last record */
    double read_until; /* the same, of the earlier archives */
    bool follows_break;
} replay;

void replay_start(struct history *history, double from)
{
    replay.history = history;
    replay.from = from;
    replay.next = 0;
    replay.is_reading = false;
    replay.last_time = 0;
}

static void note_damage(struct archive *archive, const char *words, int error)
{
    if (!archive->is_damaged)
        vec_append(&replay.history->damages,
                   alloc_format("the archive %s %s (%s)", archive->path, words, pmErrStr(error)));
    archive->is_damaged = true;
}

/* pmlogger_daily may have compressed or removed it since it was found. */
static bool open_archive(struct archive *archive)
{
    if (replay.archive == archive)
        return true;
    if (replay.archive)
        pmDestroyContext(replay.context);
    crash_blame(archive->path);
    replay.context = pmNewContext(PM_CONTEXT_ARCHIVE, archive->path);
    crash_blame(NULL);
    replay.archive = replay.context < 0 ? NULL : archive;
    replay.openings++;
    if (!replay.archive)
        note_damage(archive, "cannot be read", replay.context);
    return replay.archive != NULL;
}

static bool is_alike(const pmDesc *a, const pmDesc *b)
{
    return a->sem == b->sem && memcmp(&a->units, &b->units, sizeof(a->units)) == 0;
}

/* A name can have another PMID in each archive. With other units, it is another metric. */
static bool bind_metric(struct metric *metric)
{
    pmDesc desc;

    if (metric->bound_in != replay.openings) {
        metric->bound_in = replay.openings;
        metric->desc.pmid = PM_ID_NULL;
        if (pmLookupName(1, (const char **)&metric->name, &desc.pmid) >= 0 &&
            pmLookupDesc(desc.pmid, &desc) >= 0 && is_alike(&desc, &metric->desc))
            metric->desc = desc;
    }
    return metric->desc.pmid != PM_ID_NULL;
}

/* Returns false if there is none left. */
static bool begin_next_archive(void)
{
    replay.read_until = replay.last_time;
    replay.follows_break = true;
    while (!replay.is_reading && replay.next < replay.history->archives.count) {
        struct archive *archive = replay.history->archives.items[replay.next++];
        const pcp_time from = source_time(fmax(replay.from, replay.read_until));

        if (archive->end < replay.from || archive->end <= replay.read_until || !open_archive(archive))
            continue;
        pmSetMode(PM_MODE_FORW, &from, 0);
        replay.is_reading = true;
    }
    return replay.is_reading;
}

static int fetch_from_archive(const struct vec *metrics, pmResult **result)
{
    AUTO_FREE pmID *pmids = alloc_array(metrics->count + 1, sizeof(*pmids));
    int count = 0;

    vec_for_each (struct metric, metric, metrics) {
        if (metric && bind_metric(metric)) {
            metric->place = count;
            pmids[count++] = metric->desc.pmid;
        }
    }
    crash_blame(replay.archive->path);

    const int status = count > 0 ? pmFetch(count, pmids, result) : PM_ERR_EOL;
    crash_blame(NULL);
    return status;
}

pmResult *replay_fetch(const struct vec *metrics)
{
    replay.follows_break = false;
    while (replay.is_reading || begin_next_archive()) {
        pmResult *result = NULL;
        const int status = fetch_from_archive(metrics, &result);

        if (status < 0) {
            if (status != PM_ERR_EOL)
                note_damage(replay.archive, "is damaged", status);
            replay.is_reading = false;
            continue;
        }

        const double time = source_seconds(&result->timestamp);
        if (result->numpmid > 0 && time > replay.read_until) {
            replay.last_time = time;
            return result;
        }
        replay.follows_break = true;
        pmFreeResult(result);
    }
    return NULL;
}

bool replay_follows_break(void)
{
    return replay.follows_break;
}

void replay_open_with(const struct metric *metric)
{
    struct metric *own = tree_find(&replay.history->by_name, metric, tree_by_name);

    replay_start(replay.history, replay.from);
    if (replay.archive && vec_has(&replay.history->archives, replay.archive) && bind_metric(own))
        return;
    vec_for_each (struct archive, archive, &replay.history->archives)
        if (open_archive(archive) && bind_metric(own))
            return;
}

#include "pmda/store_log.h"

#include <inttypes.h>

#include "pmda/pcp.h"

/* After the first few, one line in this time. */
#define REFUSAL_GAP (600 * SECOND)

enum {
    REFUSAL_BURST = 10,
    /* Of a controller's value; a container's path has about 200. */
    VALUE_BYTES = 1024,
};

/* The uid is not looked up, as a directory server could keep the agent waiting. */
static void write_line(const struct identity *who, const char *metric, const char *quoted, const char *result,
                       const char *cause)
{
    char client[32] = "a client with no uid";

    if (who->has_uid)
        snprintf(client, sizeof(client), "uid %u", who->uid);
    pmNotifyErr(LOG_INFO, "store by %s: %s = %s: %s%s", client, metric, quoted, result, cause);
}

void store_log_write(const struct identity *who, const char *metric, const char *value, const char *failure)
{
    char quoted[REASON_QUOTED_SIZE(VALUE_BYTES)];

    reason_quote_into(quoted, value, VALUE_BYTES);
    write_line(who, metric, quoted, failure ? "refused: " : "ok", failure ? failure : "");
}

void store_log_refusal(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value)
{
    const uint64_t now = clock_now();
    struct reason remark = {""};

    if (log->refilled_at > now + (REFUSAL_BURST - 1) * REFUSAL_GAP) {
        log->left_out++;
        return;
    }
    log->refilled_at = MAX(log->refilled_at, now) + REFUSAL_GAP;
    if (log->left_out > 0)
        reason_set(&remark, 0, "; %" PRIu64 " earlier ones like it were not logged", log->left_out);
    else if (log->refilled_at > now + (REFUSAL_BURST - 1) * REFUSAL_GAP)
        reason_set(&remark, 0, "; from now on only one like it is logged in ten minutes");
    log->left_out = 0;
    write_line(who, metric, reason_quote(value).text, "refused: no permission", remark.text);
}

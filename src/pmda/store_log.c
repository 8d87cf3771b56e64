#include "pmda/store_log.h"

#include <inttypes.h>

#include "pmda/pcp.h"

/* After the first few, one line in this time. */
#define REFUSAL_GAP (600 * SECOND)
#define USERS_GAP (60 * SECOND)

enum {
    REFUSAL_BURST = 10,
    USERS_BURST = 200,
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

/* Whether the line may be written, after the first `burst` one in each `gap`. */
static bool admit(struct allowance *allowance, uint64_t burst, uint64_t gap, const char *in_words,
                  struct reason *remark)
{
    const uint64_t now = clock_now();

    if (allowance->refilled_at > now + (burst - 1) * gap) {
        allowance->left_out++;
        return false;
    }
    allowance->refilled_at = MAX(allowance->refilled_at, now) + gap;
    if (allowance->left_out > 0)
        reason_set(remark, 0, "; %" PRIu64 " earlier ones like it were not logged", allowance->left_out);
    else if (allowance->refilled_at > now + (burst - 1) * gap)
        reason_set(remark, 0, "; from now on only one like it is logged in %s", in_words);
    allowance->left_out = 0;
    return true;
}

void store_log_refusal(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value)
{
    struct reason remark = {""};

    if (admit(&log->of_refusals, REFUSAL_BURST, REFUSAL_GAP, "ten minutes", &remark))
        write_line(who, metric, reason_quote(value).text, "refused: no permission", remark.text);
}

void store_log_of_user(struct store_log *log, const struct identity *who, const char *metric,
                       const char *value, const char *failure)
{
    struct reason remark = {""};

    if (!admit(&log->of_users, USERS_BURST, USERS_GAP, "a minute", &remark))
        return;
    reason_set(&remark, 0, "%s%s", failure ? failure : "", remark.text);
    write_line(who, metric, reason_quote(value).text, failure ? "refused: " : "ok", remark.text);
}

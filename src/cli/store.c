#include "cli/store.h"

#include "cli/output.h"

/* For as long as the agent says that users have had their share of its time. */
#define USERS_PATIENCE (30 * SECOND)
#define USERS_PAUSE (100 * MILLISECOND)

/* What pmcd takes in one request, less the headers. */
enum {
    STORE_LIMIT = 65000
};

static int send_text(const struct metric *metric, const char *text)
{
    const size_t size = strlen(text) + 1;
    AUTO_FREE pmValueBlock *block = alloc_array(1, sizeof(*block) + size + sizeof(int));
    pmValueSet values = {.pmid = metric->desc.pmid, .numval = 1, .valfmt = PM_VAL_DPTR};

    block->vtype = PM_TYPE_STRING;
    block->vlen = (PM_VAL_HDR_SIZE + size) & 0xffffff;
    memcpy((char *)block + PM_VAL_HDR_SIZE, text, size);
    values.vlist[0] = (pmValue){.inst = (int)PM_IN_NULL, .value.pval = block};
    return pmStore(&(pmResult){.numpmid = 1, .vset = {&values}});
}

int store_try(const char *name, const char *text, struct reason *why)
{
    if (strlen(text) > STORE_LIMIT)
        return reason_set(why, -E2BIG, "the list has %zu bytes, and pmcd takes %d; give fewer at a time",
                          strlen(text), STORE_LIMIT);

    const uint64_t end = clock_now() + USERS_PATIENCE;
    int status;
    while ((status = send_text(source_need(name), text)) == -EUSERS && clock_now() < end)
        usleep(USERS_PAUSE / 1000);
    if (status >= 0)
        return 0;
    if (status == PM_ERR_PERMISSION)
        return source_explain_no_rights("control", why);
    source_check(status);

    AUTO_FREE char *sentence = source_fetch_text("papi.control.error");
    return reason_set(why, status, "%s", *sentence ? sentence : pmErrStr(status));
}

void store_or_fail(const char *name, const char *text)
{
    struct reason why;

    if (store_try(name, text, &why) < 0)
        output_fail("%s", why.text);
}

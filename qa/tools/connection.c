/*
 * One connection to pmcd that stays open. Each line of stdin is "METRIC" to fetch or "METRIC VALUE" to store
 * a text, and gets one line back: the text, "ok", or the error.
 */
#include "client.h"

static void fetch(pmID pmid)
{
    pmResult *result;

    checked(pmFetch(1, &pmid, &result));

    const pmValueSet *values = result->vset[0];
    puts(values->numval > 0 ? values->vlist[0].value.pval->vbuf : pmErrStr(values->numval));
    pmFreeResult(result);
}

int main(void)
{
    char line[4096];

    checked(pmNewContext(PM_CONTEXT_HOST, "local:"));
    setlinebuf(stdout);
    while (fgets(line, sizeof(line), stdin)) {
        char *value = line;
        pmID pmid;

        line[strcspn(line, "\n")] = '\0';

        const char *name = strsep(&value, " ");
        checked(pmLookupName(1, &name, &pmid));
        if (value) {
            const int status = store_text(pmid, value);

            puts(status < 0 ? pmErrStr(status) : "ok");
        } else {
            fetch(pmid);
        }
    }
    return EXIT_SUCCESS;
}

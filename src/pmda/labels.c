#include "base/alloc.h"
#include "pmda/requests.h"

/* pmdaAddLabels() takes JSON as it comes, and PAPI's tables can be edited. */
static char *escape_json(const char *text)
{
    char *escaped = alloc_array(strlen(text) + 1, sizeof("\\u0000"));
    char *out = escaped;

    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;

        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\')
            out += sprintf(out, "\\u%04x", byte);
        else
            *out++ = *text;
    }
    return escaped;
}

void labels_of_metric(struct agent *agent, pmID pmid, pmLabelSet **labels)
{
    const struct event *event = metrics_by_pmid(agent->metrics, pmid).event;

    if (!event)
        return;

    char *spelling = escape_json(event->spelling);
    pmdaAddLabels(labels, "{\"event\":\"%s\"}", spelling);
    free(spelling);
}

static int add_known(pmLabelSet **labels, const char *name, int value)
{
    return value >= 0 && pmdaAddLabels(labels, "{\"%s\":%d}", name, value) > 0;
}

int labels_of_instance(const struct agent *agent, pmInDom indom, unsigned int instance, pmLabelSet **labels)
{
    if (indom != indoms_id(agent->domain, INDOM_CPU))
        return 0;

    const struct cpu_place place = host_place(agent->host, (int)instance);
    int count = add_known(labels, "cpu", (int)instance);

    count += add_known(labels, "core", place.core);
    count += add_known(labels, "socket", place.socket);
    return count + add_known(labels, "node", place.node);
}

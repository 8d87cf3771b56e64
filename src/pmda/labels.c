#include "pmda/requests.h"
#include "util/managers.h"

/* pmdaAddLabels() takes JSON as it comes. */
static char *escape_json(const char *text)
{
    char *escaped = alloc_array(strlen(text) + 1, sizeof("\\u0000"));
    char *out = escaped;

    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;

        if (byte == '"' || byte == '\\')
            out += sprintf(out, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            out += sprintf(out, "\\u%04x", byte);
        else
            *out++ = *text;
    }
    return escaped;
}

static int add_text(pmLabelSet **labels, const char *name, const char *text)
{
    AUTO_FREE char *escaped = escape_json(text);

    return pmdaAddLabels(labels, "{\"%s\":\"%s\"}", name, escaped) > 0;
}

static int add_known(pmLabelSet **labels, const char *name, int value)
{
    return value >= 0 && pmdaAddLabels(labels, "{\"%s\":%d}", name, value) > 0;
}

void labels_of_metric(struct agent *agent, pmID pmid, pmLabelSet **labels)
{
    const struct event *event = metrics_by_pmid(agent->metrics, pmid).event;

    if (event)
        add_text(labels, "event", event->spelling);
    if (event && event->unit_name)
        add_text(labels, "units", event->unit_name);
}

static int add_place(const struct host *host, int cpu, pmLabelSet **labels)
{
    const struct cpu_place place = *host_place(host, cpu);
    int count = add_known(labels, "cpu", cpu);

    count += add_known(labels, "core", place.core);
    count += add_known(labels, "socket", place.socket);
    return count + add_known(labels, "node", place.node);
}

/* A node has the label of its socket, unless it is on several. */
static int add_node(const struct host *host, int node, pmLabelSet **labels)
{
    int socket = -1;
    bool is_one = true;

    cpu_list_for_each (cpu, host_online(host)) {
        if (host_place(host, cpu)->node != node)
            continue;
        is_one = is_one && (socket < 0 || socket == host_place(host, cpu)->socket);
        socket = host_place(host, cpu)->socket;
    }

    const int count = add_known(labels, "node", node);
    return count + add_known(labels, "socket", is_one ? socket : -1);
}

static int add_cgroup(const char *name, pmLabelSet **labels)
{
    static const struct {
        const char *label;
        char *(*find)(const char *name);
    } managed[] = {{"unit", managers_unit},
                   {"container", managers_container},
                   {"pod", managers_pod},
                   {"job", managers_job}};
    int count = add_text(labels, "cgroup", name);

    for (size_t i = 0; i < COUNT_OF(managed); i++) {
        AUTO_FREE char *value = managed[i].find(name);

        count += value && add_text(labels, managed[i].label, value);
    }
    return count;
}

static int add_process(const struct target *target, pmLabelSet **labels)
{
    const char *cgroup =
        target->kind == TARGET_PERPROC ? ((const struct perproc_entry *)target)->cgroup : NULL;
    int count = add_known(labels, "pid", target->id);

    count += add_text(labels, "command", target->name);
    return count + (cgroup && add_text(labels, "cgroup", cgroup));
}

int labels_of_instance(struct agent *agent, pmInDom indom, unsigned int instance, pmLabelSet **labels)
{
    const unsigned int serial = pmInDom_serial(indom);

    if (serial == INDOM_CPU)
        return add_place(agent->host, (int)instance, labels);
    if (serial == INDOM_SOCKET)
        return add_known(labels, "socket", (int)instance);
    if (serial == INDOM_NODE)
        return add_node(agent->host, (int)instance, labels);
    if (serial != INDOM_PROCESS && serial != INDOM_CGROUP && serial != INDOM_PERPROC)
        return 0;

    const struct target *target = indoms_find(&agent->indoms, (enum indom)serial, instance);
    return target->kind == TARGET_CGROUP ? add_cgroup(target->name, labels) : add_process(target, labels);
}

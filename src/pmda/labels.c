#include "pmda/requests.h"
#include "util/managers.h"

enum {
    /* Thousands of processes can share a path of some kB, so the long ones of an answer have a limit. */
    LONG_NAME_BYTES = 256,
    LONG_NAMES_BYTE_LIMIT = 8 << 20,
};

/* pmdaAddLabels() takes JSON as it comes, and parses all that it has at each call. */
struct json {
    FILE *out;
    char *text;
    size_t size;
};

static void add_name(struct json *json, const char *name)
{
    const char *before = json->out ? "," : "{";

    if (!json->out)
        json->out = alloc_checked(open_memstream(&json->text, &json->size));
    fprintf(json->out, "%s\"%s\":", before, name);
}

static void add_text(struct json *json, const char *name, const char *text)
{
    add_name(json, name);
    putc_unlocked('"', json->out);
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;

        if (byte == '"' || byte == '\\')
            fprintf(json->out, "\\%c", byte);
        else if (byte < ' ' || byte > '~')
            fprintf(json->out, "\\u%04x", byte);
        else
            putc_unlocked(byte, json->out);
    }
    putc_unlocked('"', json->out);
}

static void add_known(struct json *json, const char *name, int value)
{
    if (value < 0)
        return;
    add_name(json, name);
    fprintf(json->out, "%d", value);
}

static int finish(struct json *json, pmLabelSet **labels)
{
    if (!json->out)
        return 0;
    fclose(json->out);

    AUTO_FREE char *text = alloc_checked(json->text);
    const int count = pmdaAddLabels(labels, "%s}", text);
    return MAX(count, 0);
}

/* Of one socket. It is -1 if the sockets differ, as a formula multiplies it by their number. */
static int count_boxes(const struct event *event, const struct host *host)
{
    uint64_t sockets = 0;
    int count = 0;

    cpu_list_for_each (cpu, host_online(host))
        sockets |= host_place(host, cpu)->socket_bit;
    operand_for_each (const struct operand, operand, event) {
        const uint64_t absent = operand->absent & sockets;

        if (absent != 0 && absent != sockets)
            return -1;
        count += absent == 0;
    }
    return count;
}

void labels_of_metric(struct agent *agent, pmID pmid, pmLabelSet **labels)
{
    const struct metric metric = metrics_by_pmid(agent->metrics, pmid);
    const struct event *event = metric.event;
    struct json json = {0};

    if (!event)
        return;
    add_text(&json, "event", event->spelling);
    if (event->unit_name && scopes[metric.scope].measure == MEASURE_TOTAL)
        add_text(&json, "units", event->unit_name);
    if (event->refusal)
        add_known(&json, LABEL_UNSUPPORTED, 1);
    if (event->table_hash && event->origin == ORIGIN_UNCORE)
        add_known(&json, LABEL_BOXES, count_boxes(event, agent->host));
    if (event->table_hash && event->is_core_wide)
        add_known(&json, LABEL_CORE_WIDE, 1);
    finish(&json, labels);
}

static void add_place(struct json *json, const struct host *host, int cpu)
{
    const struct cpu_place place = *host_place(host, cpu);

    add_known(json, "cpu", cpu);
    add_known(json, "core", place.core);
    add_known(json, "socket", place.socket);
    add_known(json, "node", place.node);
}

/* A node has the label of its socket, unless it is on several. */
static void add_node(struct json *json, const struct host *host, int node)
{
    int socket = -1;
    bool is_one = true;

    cpu_list_for_each (cpu, host_online(host)) {
        if (host_place(host, cpu)->node != node)
            continue;
        is_one = is_one && (socket < 0 || socket == host_place(host, cpu)->socket);
        socket = host_place(host, cpu)->socket;
    }
    add_known(json, "node", node);
    add_known(json, "socket", is_one ? socket : -1);
}

static bool has_room_for(struct labelling *labelling, size_t length)
{
    if (length <= LONG_NAME_BYTES)
        return true;
    if (labelling->long_name_bytes + length > LONG_NAMES_BYTE_LIMIT)
        return false;
    labelling->long_name_bytes += length;
    return true;
}

static void add_pod_names(struct json *json, const struct pod_names *names)
{
    if (!names)
        return;
    add_text(json, LABEL_NAMESPACE, names->namespace);
    add_text(json, LABEL_POD, names->pod);
    if (names->container)
        add_text(json, LABEL_CONTAINER, names->container);
}

/* A label goes by the standing, so that no user can pass for the host's, and no sum has a cgroup twice. */
static void add_cgroup(struct json *json, struct labelling *labelling, const struct target *target)
{
    static const struct {
        const char *label;
        char *(*find)(const char *name);
        enum managed kind;
    } managed[] = {{"unit", managers_unit, MANAGED_SERVICE},
                   {"container", managers_container, MANAGED_CONTAINER},
                   {"pod", managers_pod, MANAGED_CONTAINER},
                   {"job", managers_job, MANAGED_JOB}};

    if (has_room_for(labelling, strlen(target->name)))
        add_text(json, "cgroup", target->name);
    for (size_t i = 0; i < COUNT_OF(managed); i++) {
        AUTO_FREE char *value =
            managed[i].kind == target->standing.kind ? managed[i].find(target->name) : NULL;

        if (value)
            add_text(json, managed[i].label, value);
    }
    add_pod_names(json, target_pod_names(target));
}

static void add_process(struct json *json, struct labelling *labelling, const struct target *target)
{
    AUTO_FREE char *cgroup = target->cgroup && has_room_for(labelling, target->cgroup->length)
                                 ? cgroup_name(target->cgroup)
                                 : NULL;

    add_known(json, "pid", target->id);
    add_text(json, "command", target->name);
    if (cgroup)
        add_text(json, "cgroup", cgroup);
}

static void add_thread(struct json *json, const struct target *target)
{
    add_known(json, "pid", target->watch->pid);
    add_known(json, "tid", target->id);
    add_text(json, "thread", target->name);
}

int labels_of_instance(struct agent *agent, pmInDom indom, pmLabelSet **labels)
{
    const enum indom serial = (enum indom)pmInDom_serial(indom);
    const struct instance instance = agent->indoms.selected[serial].all[agent->labelling.next++];
    struct json json = {0};

    if (serial == INDOM_CPU)
        add_place(&json, agent->host, instance.id);
    else if (serial == INDOM_SOCKET)
        add_known(&json, "socket", instance.id);
    else if (serial == INDOM_NODE)
        add_node(&json, agent->host, instance.id);
    else if (serial == INDOM_CGROUP)
        add_cgroup(&json, &agent->labelling, instance.object);
    else if (serial == INDOM_THREAD)
        add_thread(&json, instance.object);
    else if (indoms_is_of_targets(serial))
        add_process(&json, &agent->labelling, instance.object);
    return finish(&json, labels);
}

int labels_of_indom(struct agent *agent, enum indom indom, pmLabelSet **labels, pmdaExt *ext)
{
    pmProfile *profile = ext->e_prof;
    const struct instances *instances = indoms_select(agent, indom, profile);
    AUTO_FREE pmdaInstid *set = alloc_array(instances->count + 1, sizeof(*set));
    pmdaIndom *table = &agent->indoms.table[indom];

    for (size_t i = 0; i < instances->count; i++)
        set[i].i_inst = instances->all[i].id;
    *table = (pmdaIndom){table->it_indom, (int)instances->count, set};
    agent->labelling = (struct labelling){0};
    ext->e_prof = NULL;

    const int count = pmdaLabel((int)table->it_indom, PM_LABEL_INSTANCES, labels, ext);
    ext->e_prof = profile;
    *table = (pmdaIndom){.it_indom = table->it_indom};
    indoms_release(&agent->indoms);
    return count;
}

#include "cli/job/energy.h"

#include "cli/events.h"

struct reading {
    int id;
    long double total;
    double growth; /* or NAN */
};

static void open_readings(struct readings *readings, enum scope scope, const char *event, struct vec *fetched)
{
    const char *const *names = events_names_of(event);

    *readings = (struct readings){.last_since = NAN};
    for (const char *const *name = names ? names : (const char *const[]){event, NULL};
         *name && !readings->metric; name++) {
        readings->metric = source_find("%s%s", scope_prefix(scope), *name);
        /* An archive describes the formulas' names even if they were never on, and then has no coverage of
         * them. */
        readings->since = source_find("%s%s", scope_prefix(SCOPE_SYSTEM_SINCE), *name);
        if (!readings->since && source_find("%s%s", scope_prefix(SCOPE_SYSTEM_SINCE), "energy_package"))
            readings->metric = NULL;
    }
    vec_append(fetched, readings->metric);
    vec_append(fetched, readings->since);
}

void meter_open(struct meter *meter, struct vec *fetched)
{
    *meter = (struct meter){0};
    if (!source_is_archive())
        return;
    open_readings(&meter->energy, SCOPE_PERSOCKET, "energy_package", fetched);
    if (!meter->energy.metric)
        return;
    open_readings(&meter->cycles, SCOPE_PERSOCKET, "TOT_CYC", fetched);
    open_readings(&meter->cycles_of_cpus, SCOPE_PERCPU, "TOT_CYC", fetched);
}

void meter_close(struct meter *meter)
{
    vec_free_items(&meter->energy.all);
    vec_free_items(&meter->cycles.all);
    vec_free_items(&meter->cycles_of_cpus.all);
}

bool meter_is_in(const struct meter *meter, const pmResult *result)
{
    return result_values(result, meter->energy.metric) || result_values(result, meter->cycles.metric);
}

static int compare_readings(const void *a, const void *b)
{
    return COMPARE((*(const struct reading *const *)a)->id, (*(const struct reading *const *)b)->id);
}

static struct reading *find_reading(const struct readings *readings, int id)
{
    const struct reading *key = &(struct reading){.id = id};

    if (id >= 0 && (size_t)id < readings->all.count &&
        ((const struct reading *)readings->all.items[id])->id == id)
        return readings->all.items[id];

    void **found = readings->all.count == 0 ? NULL
                                            : bsearch(&key, readings->all.items, readings->all.count,
                                                      sizeof(void *), compare_readings);
    return found ? *found : NULL;
}

static double growth_of(const struct readings *readings, int id)
{
    const struct reading *reading = find_reading(readings, id);

    return reading ? reading->growth : NAN;
}

static void take_readings(struct readings *readings, const pmResult *result)
{
    const pmValueSet *values = result_values(result, readings->metric);
    const double since = (double)result_number(result, readings->since, 0);
    /* It has no value in a gap, and another after it. */
    const bool has_gap = readings->since && since != readings->last_since;

    for (int i = 0; values && i < values->numval; i++) {
        if (find_reading(readings, values->vlist[i].inst))
            continue;
        vec_append(&readings->all, ALLOC(struct reading, values->vlist[i].inst, NAN, NAN));
        vec_sort(&readings->all, compare_readings);
    }
    vec_for_each (struct reading, reading, &readings->all) {
        const long double total = result_number(result, readings->metric, reading->id);

        reading->growth = !has_gap && total >= reading->total ? (double)(total - reading->total) : NAN;
        reading->total = total;
    }
    readings->last_since = since;
}

/* Of a list such as 0-3,8. It is NAN if one of them is not known. */
static double cycles_of_cpus(const struct meter *meter, const char *list)
{
    double sum = 0;

    for (char *end; *list && *list != ' ' && !isnan(sum); list = end + (*end == ',')) {
        const long first = strtol(list, &end, 10);
        const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        if (end == list)
            return NAN;
        for (long cpu = first; cpu <= last && !isnan(sum); cpu++)
            sum += growth_of(&meter->cycles_of_cpus, (int)cpu);
    }
    return sum;
}

/* The socket's CPUs in such a text, or NULL. */
static const char *find_socket(const char *cpus, int socket)
{
    for (char *end; cpus; cpus = strchr(end, ' '))
        if (strtol(cpus, &end, 10) == socket && *end == ':')
            return end + 1;
        else if (end == cpus)
            break;
    return NULL;
}

/* What the claim's cycles are spread by: those of its CPUs on the socket, or else those of the whole socket.
 */
static double weight_on(const struct meter *meter, const struct claim *claim, int socket, bool by_cpus)
{
    const char *list = claim->cpus ? find_socket(claim->cpus, socket) : NULL;

    if (claim->cpus && !list)
        return 0;
    if (meter->energy.all.count == 1 || (list && !strchr(claim->cpus, ' ')))
        return 1;
    return list && by_cpus ? cycles_of_cpus(meter, list) : growth_of(&meter->cycles, socket);
}

/* Sets the claim's cycles on each socket. They are NAN if they cannot be placed. */
static void place_claim(const struct meter *meter, const struct claim *claim, double *cycles)
{
    double whole = NAN;

    for (int by_cpus = 1; by_cpus >= 0 && !(whole > 0); by_cpus--) {
        whole = 0;
        vec_for_each (const struct reading, socket, &meter->energy.all)
            whole += cycles[socket_index] = weight_on(meter, claim, socket->id, by_cpus);
    }
    for (size_t i = 0; i < meter->energy.all.count; i++)
        cycles[i] = claim->cycles == 0 ? 0 : whole > 0 ? claim->cycles * cycles[i] / whole : NAN;
}

/* The joules of a cycle on each socket. Counts that take turns are estimates, so the claims can pass the
 * whole. */
static void find_prices(const struct meter *meter, const struct vec *claims, const double *cycles,
                        double *prices)
{
    const size_t sockets = meter->energy.all.count;

    vec_for_each (const struct reading, socket, &meter->energy.all) {
        const double measured = growth_of(&meter->cycles, socket->id);
        double claimed = 0;

        for (size_t i = 0; i < claims->count; i++)
            claimed += fmax(cycles[i * sockets + socket_index], 0);
        prices[socket_index] = isnan(measured) ? NAN : socket->growth / fmax(fmax(measured, claimed), 1);
    }
}

struct energy_account meter_take(struct meter *meter, const pmResult *result, const struct vec *claims)
{
    take_readings(&meter->energy, result);
    take_readings(&meter->cycles, result);
    if (meter->energy.all.count > 1)
        take_readings(&meter->cycles_of_cpus, result);

    const size_t sockets = meter->energy.all.count;
    AUTO_FREE double *cycles = alloc_array((claims->count + 1) * sockets + 1, sizeof(*cycles));
    double *prices = cycles + claims->count * sockets;
    struct energy_account account = {0};
    vec_for_each (const struct claim, claim, claims)
        place_claim(meter, claim, cycles + claim_index * sockets);
    find_prices(meter, claims, cycles, prices);
    vec_for_each (const struct reading, socket, &meter->energy.all)
        account.unshared += fmax(socket->growth, 0);
    vec_for_each (const struct claim, claim, claims) {
        double joules = sockets > 0 ? 0 : NAN;

        for (size_t i = 0; i < sockets; i++)
            joules += cycles[claim_index * sockets + i] * prices[i];
        claim->estimate->is_partial = claim->estimate->is_partial || isnan(joules);
        if (isnan(joules))
            continue;
        claim->estimate->joules = fmax(claim->estimate->joules, 0) + joules;
        *(claim->is_chosen ? &account.of_chosen : &account.of_others) += joules;
        account.unshared -= joules;
    }
    account.unshared = fmax(account.unshared, 0);
    return account;
}

double meter_cycles(const struct meter *meter)
{
    double sum = meter->cycles.all.count > 0 ? 0 : NAN;

    vec_for_each (const struct reading, socket, &meter->cycles.all)
        sum += socket->growth;
    return sum;
}

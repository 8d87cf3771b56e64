#include "sys/constants.h"

#include <math.h>

#include "sys/cpu_model.h"

/* The online packages, dies, cores or CPUs. */
static uint64_t count_places(const struct host *host, enum constant level)
{
    uint64_t count = 0;

    cpu_list_for_each (cpu, host_online(host)) {
        const struct cpu_place *place = host_place(host, cpu);
        bool is_first = true;

        /* A CPU mostly shares its place with those just before it. */
        for (int before = cpu - 1; before >= 0 && is_first && level != CONSTANT_CPUS_ONLINE; before--) {
            const struct cpu_place *other =
                cpu_list_has(host_online(host), before) ? host_place(host, before) : NULL;

            is_first = !other || other->socket != place->socket ||
                       (level != CONSTANT_PACKAGES && other->die != place->die) ||
                       (level == CONSTANT_CORES && (other->core != place->core || place->core < 0));
        }
        count += is_first;
    }
    return count;
}

bool constant_smt_is_on(const struct host *host)
{
    const long active = file_number(-1, host_sysfs(host), "devices/system/cpu/smt/active");

    return active < 0 ? count_places(host, CONSTANT_CORES) < count_places(host, CONSTANT_CPUS_ONLINE)
                      : active > 0;
}

static uint64_t count_present(const struct host *host)
{
    struct cpu_list present;
    char text[4096];

    file_read(text, sizeof(text), "%s/devices/system/cpu/present", host_sysfs(host));
    return cpu_list_parse(&present, text) == 0 ? (uint64_t)present.end : 0;
}

/* Measuring it takes 10 ms. */
static uint64_t tsc_hz(void)
{
    static uint64_t hz;

#ifdef __x86_64__
    hz = hz ? hz : (uint64_t)llround(cpu_model_reference_hz());
#endif
    return hz;
}

bool constant_value(const struct host *host, enum constant constant, uint64_t *value)
{
    const struct pmu *core = host_core_pmu(host, host_first_cpu(host));
    AUTO_FREE char *nvdimms = alloc_format("%s/firmware/acpi/tables/NFIT", host_sysfs(host));

    switch (constant) {
    case CONSTANT_SMT_ON:
        *value = constant_smt_is_on(host);
        return true;
    case CONSTANT_CORE_WIDE:
        *value = !host_is_restricted(host) || !constant_smt_is_on(host);
        return true;
    case CONSTANT_HAS_PMEM:
        *value = access(nvdimms, F_OK) == 0;
        return true;
    case CONSTANT_TSC_HZ:
        return (*value = tsc_hz()) > 0;
    case CONSTANT_SLOTS:
        return (*value = core ? core->slots_per_cycle : 0) > 0;
    case CONSTANT_PACKAGES:
    case CONSTANT_DIES:
        return (*value = count_places(host, constant)) > 0;
    default:
        /* A formula would set them against the counts of only some CPUs. */
        *value = constant == CONSTANT_CPUS ? count_present(host) : count_places(host, constant);
        return *value > 0 && !host_is_restricted(host);
    }
}

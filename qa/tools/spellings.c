/* spellings PMU: prints each event and unit mask of that table of libpfm4 that encodes. */
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_if_valid(const char *spelling)
{
    struct perf_event_attr attr = {.size = sizeof(attr)};
    pfm_perf_encode_arg_t request = {.attr = &attr, .size = sizeof(request)};

    if (!strchr(spelling, '=') &&
        pfm_get_os_event_encoding(spelling, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request) == PFM_SUCCESS)
        puts(spelling);
}

static void print_event(int index)
{
    pfm_event_info_t event = {.size = sizeof(event)};

    pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event);
    print_if_valid(event.name);
    for (int i = 0; i < event.nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof(mask)};
        char spelling[512];

        pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask);
        snprintf(spelling, sizeof(spelling), "%s:%s", event.name, mask.name);
        if (mask.type == PFM_ATTR_UMASK)
            print_if_valid(spelling);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || pfm_initialize() != PFM_SUCCESS)
        return EXIT_FAILURE;
    for (int id = 0; id < PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof(pmu)};

        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && strcmp(pmu.name, argv[1]) == 0)
            for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index))
                print_event(index);
    }
    return EXIT_SUCCESS;
}

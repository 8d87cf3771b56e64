#include "sys/cpu_model.h"

#include <ctype.h>
#include <time.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* In a modalias such as cpu:type:x86,ven0002fam0019mod0011:feature:,0000 */
static unsigned long field(const char *modalias, const char *name)
{
    const char *found = strstr(modalias, name);
    AUTO_FREE char *digits = alloc_format("%.4s", found ? found + strlen(name) : "ffff");

    return strtoul(digits, NULL, 16);
}

char *cpu_model_name(const struct host *host, int cpu)
{
    const struct pmu *pmu = host_core_pmu(host, cpu);
    const char *kind = pmu && strcmp(pmu->name, "cpu_core") != 0 ? text_after(pmu->name, "cpu_") : NULL;
    char text[4096];

    if (file_read(text, sizeof(text), "%s/devices/system/cpu/cpu%d/regs/identification/midr_el1",
                  host_sysfs(host), cpu) == 0)
        return alloc_format("0x%08lx", strtoul(text, NULL, 16));
    if (file_read(text, sizeof(text), "%s/devices/system/cpu/modalias", host_sysfs(host)) < 0)
        return alloc_text("unknown");

    const unsigned long vendor = field(text, "x86,ven");
    if (vendor != 0 && vendor != 2)
        return alloc_text("unknown");
    return alloc_format("%s-%lu-%02lX%s%s", vendor == 0 ? "GenuineIntel" : "AuthenticAMD", field(text, "fam"),
                        field(text, "mod"), kind ? "-" : "", kind ? kind : "");
}

char *cpu_model_of_tables(const struct host *host)
{
    char *model = cpu_model_name(host, cpu_list_next(host_online(host), 0));
    char *last = strrchr(model, '-');

    if (last && islower((unsigned char)last[1]))
        *last = '\0';
#ifdef __x86_64__
    unsigned int version, unused;

    /* Only the stepping tells Cascade Lake from Skylake. */
    if (strcmp(model, "GenuineIntel-6-55") == 0 && __get_cpuid(1, &version, &unused, &unused, &unused))
        alloc_append(&model, "-%X", version & 0xf);
#endif
    return model;
}

#ifdef __x86_64__
struct moment {
    uint64_t time;
    uint64_t ticks;
};

/* The quickest of several tries, as an interrupt may come between the clocks. */
static struct moment read_clocks(void)
{
    struct moment best = {0};
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < 16; i++) {
        const uint64_t before = __builtin_ia32_rdtsc();
        const uint64_t time = clock_now();
        const uint64_t gap = __builtin_ia32_rdtsc() - before;

        best = gap < least ? (struct moment){time, before + gap / 2} : best;
        least = MIN(least, gap);
    }
    return best;
}
#endif

double cpu_model_reference_hz(void)
{
#if defined(__x86_64__)
    const struct moment start = read_clocks();

    nanosleep(&(struct timespec){.tv_nsec = 10 * MILLISECOND}, NULL);

    const struct moment end = read_clocks();
    return (double)(end.ticks - start.ticks) * SECOND / (double)(end.time - start.time);
#elif defined(__aarch64__)
    uint64_t hz;

    __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
    return (double)hz;
#else
    return 0;
#endif
}

#include "sys/idle_time.h"

#include "util/util.h"

/* The words of a line of /proc/stat. */
enum {
    IDLE_WORD = 4,
    IOWAIT_WORD = 5,
};

/* The line for all CPUs is rounded only once. */
static bool is_wanted(const char *number, const struct cpu_list *cpus, bool are_all)
{
    uint32_t cpu;

    return are_all ? !*number : text_to_u32(number, &cpu) && cpu < CPU_LIMIT && cpu_list_has(cpus, (int)cpu);
}

bool idle_time_update(struct idle_time *idle, const struct cpu_list *cpus, bool are_all)
{
    FILE *file = fopen("/proc/stat", "re");
    char line[512];
    uint64_t ticks = 0;

    if (!file)
        return false;
    while (fgets(line, sizeof(line), file) && text_after(line, "cpu")) {
        AUTO_CLEAR struct vec words = {0};
        uint64_t asleep;
        uint64_t waiting;

        text_split(line, &words);
        if (words.count > IOWAIT_WORD && is_wanted(text_after(words.items[0], "cpu"), cpus, are_all) &&
            text_to_u64(words.items[IDLE_WORD], &asleep) && text_to_u64(words.items[IOWAIT_WORD], &waiting))
            ticks += asleep + waiting;
    }
    fclose(file);

    /* The sum jumps when a CPU comes or goes. */
    if (memcmp(idle->cpus.bits, cpus->bits, sizeof(cpus->bits)) != 0) {
        idle->cpus = *cpus;
        idle->ticks = ticks;
    } else if (ticks > idle->ticks) {
        idle->total += (ticks - idle->ticks) * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK));
        idle->ticks = ticks;
    }
    return true;
}

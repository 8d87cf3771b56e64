#include "util/sampler.h"

#include <inttypes.h>
#include <time.h>

/* The words of a loan. Its CPUs follow. */
enum {
    LOAN_SOCKET,
    LOAN_TOKEN,
    LOAN_NAMESPACE,
    LOAN_COUNTER,
    LOAN_PERIOD,
    LOAN_FLAGS,
    LOAN_STACK,
    LOAN_TARGET,
    LOAN_WORDS,
};

struct perf_event_attr sampler_attr(const struct sampler_counter *counter, struct sampler_plan plan,
                                    bool is_of_thread)
{
    const bool tells_of_tasks = plan.flags & SAMPLER_TELLS_OF_TASKS;
    struct perf_event_attr attr = {
        .size = sizeof(attr),
        .type = counter->type,
        .config = counter->configs[0],
        .config1 = counter->configs[1],
        .config2 = counter->configs[2],
        .exclude_user = (counter->left_out & SAMPLER_USER) != 0,
        .exclude_kernel = (counter->left_out & SAMPLER_KERNEL) != 0,
        .exclude_hv = (counter->left_out & SAMPLER_KERNEL) != 0,
        .exclude_guest = (counter->left_out & SAMPLER_GUEST) != 0,
        .disabled = 1,
        .inherit = is_of_thread,
        .sample_period = plan.period,
        .freq = (plan.flags & SAMPLER_HAS_RATE) != 0,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .task = tells_of_tasks,
        .comm = tells_of_tasks,
        .comm_exec = tells_of_tasks,
        .mmap = tells_of_tasks,
        .mmap2 = tells_of_tasks,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        /* The reader goes by the clock, so the program is not interrupted to wake it. */
        .watermark = 1,
        .wakeup_watermark = UINT32_MAX,
    };

    /* With a fixed period, this would make a record of each software event. */
    if (attr.freq)
        attr.sample_type |= PERF_SAMPLE_PERIOD;
    if (plan.flags & SAMPLER_HAS_CALLS)
        attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
    if (plan.stack_bytes > 0) {
        attr.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
        attr.sample_regs_user = SAMPLER_REGISTERS;
        attr.sample_stack_user = plan.stack_bytes;
    }
    return attr;
}

/* The weight goes by its bits, as the command may have a locale with a decimal comma. */
char *sampler_print_counter(const struct sampler_counter *counter)
{
    uint64_t weight;

    memcpy(&weight, &counter->weight, sizeof(weight));
    return alloc_format("%x %" PRIx64 " %" PRIx64 " %" PRIx64 " %x %" PRIx64, counter->type,
                        counter->configs[0], counter->configs[1], counter->configs[2], counter->left_out,
                        weight);
}

const char *sampler_parse_counter(const char *text, struct sampler_counter *counter)
{
    uint64_t weight;
    int length;

    if (sscanf(text, "%x %" SCNx64 " %" SCNx64 " %" SCNx64 " %x %" SCNx64 "%n", &counter->type,
               &counter->configs[0], &counter->configs[1], &counter->configs[2], &counter->left_out, &weight,
               &length) != 6)
        return NULL;
    memcpy(&counter->weight, &weight, sizeof(weight));
    return text + length;
}

char *sampler_print_loan(const struct sampler_loan *loan)
{
    char *text = alloc_format("%s %" PRIu64 " %" PRIu64 " %u %" PRIu64 " %u %u ", loan->socket, loan->token,
                              loan->pid_namespace, loan->counter, loan->plan.period, loan->plan.flags,
                              loan->plan.stack_bytes);

    if (loan->thread >= 0)
        alloc_append(&text, "%d", loan->thread);
    else
        alloc_append(&text, "%s", loan->cgroup ? loan->cgroup : "all");
    for (uint32_t i = 0; i < loan->cpu_count; i++)
        alloc_append(&text, " %u", loan->cpus[i]);
    return text;
}

static bool parse_target(char *word, struct sampler_loan *loan)
{
    uint32_t thread;

    loan->thread = text_to_u32(word, &thread) && thread > 0 && thread <= INT32_MAX ? (int32_t)thread : -1;
    loan->cgroup = *word == '/' ? word : NULL;
    return loan->thread > 0 || loan->cgroup || strcmp(word, "all") == 0;
}

bool sampler_parse_loan(char *text, struct sampler_loan *loan)
{
    AUTO_CLEAR struct vec split = {0};

    text_split(text, &split);

    char *const *words = (char *const *)split.items;
    if (split.count <= LOAN_WORDS || split.count > LOAN_WORDS + SAMPLERS_AT_ONCE ||
        strlen(words[LOAN_SOCKET]) >= sizeof(loan->socket))
        return false;
    *loan = (struct sampler_loan){.cpu_count = (uint32_t)split.count - LOAN_WORDS};
    memcpy(loan->socket, words[LOAN_SOCKET], strlen(words[LOAN_SOCKET]));
    for (uint32_t i = 0; i < loan->cpu_count; i++)
        if (!text_to_u32(words[LOAN_WORDS + i], &loan->cpus[i]) || loan->cpus[i] > INT32_MAX)
            return false;
    return text_to_u64(words[LOAN_TOKEN], &loan->token) &&
           text_to_u64(words[LOAN_NAMESPACE], &loan->pid_namespace) &&
           text_to_u32(words[LOAN_COUNTER], &loan->counter) &&
           text_to_u64(words[LOAN_PERIOD], &loan->plan.period) &&
           text_to_u32(words[LOAN_FLAGS], &loan->plan.flags) &&
           text_to_u32(words[LOAN_STACK], &loan->plan.stack_bytes) && parse_target(words[LOAN_TARGET], loan);
}

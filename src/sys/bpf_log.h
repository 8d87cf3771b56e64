#pragma once

#include <bpf/libbpf.h>
#include <stdlib.h>

/* libbpf writes pages for what one sentence says. Returns what to give libbpf_set_print() afterwards. */
static inline libbpf_print_fn_t bpf_log_silence(void)
{
    const libbpf_print_fn_t print = libbpf_set_print(NULL);

    if (secure_getenv("PMDAPAPI_BPF_LOG"))
        libbpf_set_print(print);
    return print;
}

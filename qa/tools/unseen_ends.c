/* Preloaded, a kernel that never traces the end of a task. Some leave out a few. */
#include <bpf/libbpf.h>
#include <dlfcn.h>
#include <string.h>

int bpf_object__attach_skeleton(struct bpf_object_skeleton *s)
{
    int (*attach)(struct bpf_object_skeleton *);

    for (int i = 0; i < s->prog_cnt; i++)
        if (strcmp(s->progs[i].name, "on_free") == 0)
            s->progs[i--] = s->progs[--s->prog_cnt];
    *(void **)&attach = dlsym(RTLD_NEXT, "bpf_object__attach_skeleton");
    return attach(s);
}

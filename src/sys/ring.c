#include "sys/ring.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/alloc.h"

/* Room for 1,024 records. */
enum {
    BUFFER_BYTES = 32768
};

struct ring {
    int fd;
    int cpu;
    size_t mapped;
    struct perf_event_mmap_page *page;
};

/* The start of any record, in the two shapes that matter. */
struct record {
    struct perf_event_header header;
    union {
        struct {
            uint64_t address;
            uint32_t pid;
            uint32_t thread;
            uint64_t time;
        } sample;
        struct {
            uint64_t id;
            uint64_t count;
        } lost;
    };
};

int ring_open(struct ring **opened, const struct encoding *encoding, uint64_t period, int cpu)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    const size_t mapped = page_size + MAX(page_size, BUFFER_BYTES);
    const int fd = perf_open_sampler(encoding, period, cpu);

    if (fd < 0)
        return fd;

    void *page = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (page == MAP_FAILED) {
        close(fd);
        return -ENOMEM;
    }
    *opened = alloc_array(1, sizeof(**opened));
    **opened = (struct ring){.fd = fd, .cpu = cpu, .mapped = mapped, .page = page};
    return 0;
}

void ring_close(struct ring *ring)
{
    munmap(ring->page, ring->mapped);
    close(ring->fd);
    free(ring);
}

int ring_fd(const struct ring *ring)
{
    return ring->fd;
}

/* A record may wrap around the end of the buffer. */
static void copy_out(const struct perf_event_mmap_page *page, void *to, size_t size)
{
    const char *data = (const char *)page + page->data_offset;
    const size_t start = page->data_tail % page->data_size;
    const size_t first = MIN(size, page->data_size - start);

    memcpy(mempcpy(to, data + start, first), data, size - first);
}

bool ring_take(struct ring *ring, struct overflow *overflow, struct ring_losses *losses)
{
    struct perf_event_mmap_page *page = ring->page;
    struct record record = {0};

    while (page->data_tail < __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE)) {
        copy_out(page, &record, sizeof(record));
        __atomic_store_n(&page->data_tail, page->data_tail + record.header.size, __ATOMIC_RELEASE);

        if (record.header.type == PERF_RECORD_SAMPLE) {
            *overflow = (struct overflow){record.sample.time, record.sample.address, (pid_t)record.sample.pid,
                                          ring->cpu};
            return true;
        }
        if (record.header.type == PERF_RECORD_LOST)
            losses->records += record.lost.count;
        else if (record.header.type == PERF_RECORD_THROTTLE)
            losses->throttles++;
    }
    return false;
}

int ring_set_running(struct ring *ring, bool running)
{
    return ioctl(ring->fd, running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) < 0 ? -errno : 0;
}

struct reading ring_read(const struct ring *ring)
{
    struct reading sample = {0};

    pmu_read(ring->fd, &sample);
    return sample;
}

#include "sys/ring.h"

#include <sys/epoll.h>
#include <sys/mman.h>

int ring_open(struct ring *ring, int fd, size_t bytes, int epoll_fd)
{
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);

    if (fd < 0)
        return fd;
    *ring = (struct ring){.fd = fd, .epoll_fd = epoll_fd, .mapped = page_size + MAX(page_size, bytes)};
    ring->page = mmap(NULL, ring->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring->page != MAP_FAILED &&
        epoll_ctl(epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}) == 0)
        return 0;
    ring_close(ring);
    return -ENOMEM;
}

void ring_close(const struct ring *ring)
{
    epoll_ctl(ring->epoll_fd, EPOLL_CTL_DEL, ring->fd, NULL);
    if (ring->page != MAP_FAILED)
        munmap(ring->page, ring->mapped);
    perf_sys_close(ring->fd);
}

static uint64_t bytes_waiting(const struct ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->page->data_tail;
}

bool ring_peek(const struct ring *ring, struct perf_event_header *record, size_t size)
{
    const struct perf_event_mmap_page *page = ring->page;
    const char *data = (const char *)page + page->data_offset;
    const size_t start = page->data_tail % page->data_size;
    /* A record may wrap around the end of the buffer. */
    const size_t first = MIN(size, page->data_size - start);

    if (bytes_waiting(ring) == 0)
        return false;
    memcpy(mempcpy(record, data + start, first), data, size - first);
    return true;
}

void ring_pop(const struct ring *ring, const struct perf_event_header *record)
{
    __atomic_store_n(&ring->page->data_tail, ring->page->data_tail + record->size, __ATOMIC_RELEASE);
}

bool ring_is_full(const struct ring *ring, size_t size)
{
    return bytes_waiting(ring) + size >= ring->page->data_size;
}

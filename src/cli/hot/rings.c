#include "cli/hot/rings.h"

#include <sys/ioctl.h>
#include <sys/mman.h>

enum {
    /* Twice the largest record. */
    LEAST_BYTES = 1 << 17,
    /* After the header, the address and the ids. Other records end with it. */
    TIME_IN_SAMPLE = 24,
};

struct waiting_record {
    uint64_t time;
    const struct ring *ring;
    uint64_t place;
};

struct batch {
    struct waiting_record *records;
    size_t count;
    size_t capacity;
};

int ring_join(struct ring *ring, int fd, size_t bytes)
{
    if (ring->fd >= 0)
        return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) < 0 ? -errno : 0;
    for (;; bytes /= 2) {
        ring->mapped = (size_t)sysconf(_SC_PAGESIZE) + bytes;
        ring->page = mmap(NULL, ring->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (ring->page != MAP_FAILED)
            break;
        if (bytes <= LEAST_BYTES || (errno != EPERM && errno != ENOMEM))
            return -errno;
    }
    ring->fd = fd;
    return 0;
}

void ring_unmap(const struct ring *ring)
{
    if (ring->fd >= 0)
        munmap(ring->page, ring->mapped);
}

/* Records are aligned, so a word never wraps around the end. */
static const void *word_at(const struct ring *ring, uint64_t place)
{
    return (const char *)ring->page + ring->page->data_offset + place % ring->page->data_size;
}

/* Returns where it has stopped. What a record depends on, such as its mapping, was written before it began.
 */
static uint64_t list_records(struct ring *ring, uint64_t until, struct batch *batch)
{
    const uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t place = ring->page->data_tail;
    uint64_t largest = 0;

    while (place < head) {
        const struct perf_event_header *record = word_at(ring, place);
        const uint64_t time = *(const uint64_t *)word_at(
            ring,
            place + (record->type == PERF_RECORD_SAMPLE ? TIME_IN_SAMPLE : record->size - sizeof(time)));

        if (time > until)
            break;
        if (batch->count == batch->capacity)
            batch->records = alloc_resize(batch->records, batch->capacity = 2 * batch->capacity + 64,
                                          sizeof(*batch->records));
        batch->records[batch->count++] = (struct waiting_record){time, ring, place};
        largest = MAX(largest, record->size);
        place += record->size;
        ring->may_have_lost = head - ring->page->data_tail + largest >= ring->page->data_size;
    }
    return place;
}

static int compare_times(const void *a, const void *b)
{
    const struct waiting_record *left = a;
    const struct waiting_record *right = b;

    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return COMPARE(left->place, right->place);
}

static const struct perf_event_header *record_at(const struct ring *ring, uint64_t place)
{
    static uint64_t copy[(UINT16_MAX + 1) / sizeof(uint64_t)];
    const struct perf_event_header *record = word_at(ring, place);
    const size_t first = ring->page->data_size - place % ring->page->data_size;

    if (record->size <= first)
        return record;
    memcpy(mempcpy(copy, record, first), word_at(ring, 0), record->size - first);
    return (const void *)copy;
}

void rings_drain(const struct vec *rings,
                 void (*take)(void *context, const struct perf_event_header *record, double weight),
                 void *context)
{
    const uint64_t now = clock_now();
    AUTO_FREE uint64_t *ends = alloc_array(rings->count + 1, sizeof(*ends));
    struct batch batch = {0};

    vec_for_each (struct ring, ring, rings)
        if (ring->fd >= 0)
            ends[ring_index] = list_records(ring, now, &batch);
    if (batch.count > 0)
        qsort(batch.records, batch.count, sizeof(*batch.records), compare_times);
    for (size_t i = 0; i < batch.count; i++)
        take(context, record_at(batch.records[i].ring, batch.records[i].place),
             batch.records[i].ring->weight);
    vec_for_each (const struct ring, ring, rings)
        if (ring->fd >= 0)
            __atomic_store_n(&ring->page->data_tail, ends[ring_index], __ATOMIC_RELEASE);
    free(batch.records);
}

/* Writes a PCP archive of version 2, as LOGARCHIVE(5) describes it. PCP's own library cannot drop an
 * instance. */
#pragma once

#include <arpa/inet.h>
#include <err.h>
#include <pcp/pmapi.h>

enum {
    RECORD_BYTES = 1 << 20,
    DOMAIN = 426,
    SAMPLES_BETWEEN_MARKS = 60,
};

struct buffer {
    char bytes[RECORD_BYTES];
    size_t size;
};

struct archive {
    FILE *meta, *index, *volume;
    size_t samples;
    /* Of the sample that is being written. */
    struct buffer sets, blocks;
    size_t pointers[RECORD_BYTES / 8];
    size_t pointer_count;
    size_t set_at;
    uint32_t set_count, value_count;
};

static inline void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    if (buffer->size + size > RECORD_BYTES)
        errx(1, "a record is too large");
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static inline void put_word(struct buffer *buffer, uint32_t word)
{
    put_bytes(buffer, &(uint32_t){htonl(word)}, sizeof(word));
}

static inline void set_word(struct buffer *buffer, size_t at, uint32_t word)
{
    memcpy(buffer->bytes + at, &(uint32_t){htonl(word)}, sizeof(word));
}

/* Between two words of its length. It empties the buffer. */
static inline void write_record(struct buffer *buffer, FILE *file)
{
    const uint32_t length = htonl((uint32_t)buffer->size + 8);

    fwrite(&length, sizeof(length), 1, file);
    fwrite(buffer->bytes, buffer->size, 1, file);
    fwrite(&length, sizeof(length), 1, file);
    buffer->size = 0;
}

static inline FILE *open_file(struct buffer *buffer, const char *path, const char *suffix, int volume,
                              const char *host, uint32_t start)
{
    char name[PATH_MAX], texts[64 + 40] = "";

    snprintf(name, sizeof(name), "%s.%s", path, suffix);
    snprintf(texts, 64, "%s", host);
    snprintf(texts + 64, 40, "UTC");

    FILE *file = fopen(name, "w");
    if (!file)
        err(1, "%s", name);
    for (size_t i = 0; i < 5; i++)
        put_word(buffer, (const uint32_t[]){0x50052602, 1, start, 0, (uint32_t)volume}[i]);
    put_bytes(buffer, texts, sizeof(texts));
    write_record(buffer, file);
    return file;
}

static inline void archive_open(struct archive *archive, const char *path, const char *host, uint32_t start)
{
    archive->meta = open_file(&archive->sets, path, "meta", -1, host, start);
    archive->index = open_file(&archive->sets, path, "index", -2, host, start);
    archive->volume = open_file(&archive->sets, path, "0", 0, host, start);
}

static inline void archive_describe(struct archive *archive, const char *name, pmDesc desc)
{
    static struct buffer buffer;
    const uint32_t units = (uint32_t)desc.units.dimSpace << 28 | (uint32_t)desc.units.dimTime << 24 |
                           (uint32_t)desc.units.dimCount << 20;

    for (size_t i = 0; i < 8; i++)
        put_word(&buffer, (const uint32_t[]){1, desc.pmid, (uint32_t)desc.type, desc.indom,
                                             (uint32_t)desc.sem, units, 1, (uint32_t)strlen(name)}[i]);
    put_bytes(&buffer, name, strlen(name));
    write_record(&buffer, archive->meta);
}

static inline void archive_list(struct archive *archive, uint32_t time, pmInDom indom, size_t count,
                                const uint32_t *ids, char *const *names)
{
    static struct buffer buffer;

    for (size_t i = 0; i < 5; i++)
        put_word(&buffer, (const uint32_t[]){2, time, 0, indom, (uint32_t)count}[i]);
    for (size_t i = 0; i < count; i++)
        put_word(&buffer, ids[i]);
    for (size_t i = 0, at = 0; i < count; at += strlen(names[i++]) + 1)
        put_word(&buffer, (uint32_t)at);
    for (size_t i = 0; i < count; i++)
        put_bytes(&buffer, names[i], strlen(names[i]) + 1);
    write_record(&buffer, archive->meta);
}

static inline void archive_mark(struct archive *archive, uint32_t time)
{
    const uint32_t words[] = {htonl(time), 0, 0, htonl((uint32_t)ftell(archive->meta)),
                              htonl((uint32_t)ftell(archive->volume))};

    fwrite(words, sizeof(words), 1, archive->index);
}

static inline void archive_begin_sample(struct archive *archive, uint32_t time)
{
    if (archive->samples++ % SAMPLES_BETWEEN_MARKS == 0)
        archive_mark(archive, time);
    for (size_t i = 0; i < 3; i++)
        put_word(&archive->sets, i == 0 ? time : 0);
    archive->set_count = 0;
    archive->pointer_count = 0;
}

static inline void archive_begin_values(struct archive *archive, pmID pmid)
{
    put_word(&archive->sets, pmid);
    archive->set_at = archive->sets.size;
    put_word(&archive->sets, 0);
    set_word(&archive->sets, 8, ++archive->set_count);
    archive->value_count = 0;
}

static inline void archive_add(struct archive *archive, uint32_t instance, int type, pmAtomValue value)
{
    if (archive->value_count == 0)
        put_word(&archive->sets, type == PM_TYPE_U32 ? PM_VAL_INSITU : PM_VAL_DPTR);
    set_word(&archive->sets, archive->set_at, ++archive->value_count);
    put_word(&archive->sets, instance);
    if (type == PM_TYPE_U32) {
        put_word(&archive->sets, value.ul);
        return;
    }

    const size_t size = type == PM_TYPE_STRING ? strlen(value.cp) + 1 : sizeof(value.ull);
    archive->pointers[archive->pointer_count++] = archive->sets.size;
    put_word(&archive->sets, (uint32_t)archive->blocks.size);
    put_word(&archive->blocks, (uint32_t)type << 24 | (uint32_t)(size + 4));
    put_bytes(&archive->blocks,
              type == PM_TYPE_STRING ? value.cp : (const void *)&(uint64_t){htobe64(value.ull)}, size);
    put_bytes(&archive->blocks, "\0\0", -size % 4);
}

/* A pointer counts words from the start of a message, which has three before the time. */
static inline void archive_end_sample(struct archive *archive)
{
    for (size_t i = 0; i < archive->pointer_count; i++) {
        uint32_t offset;

        memcpy(&offset, archive->sets.bytes + archive->pointers[i], sizeof(offset));
        set_word(&archive->sets, archive->pointers[i],
                 (uint32_t)(3 + (archive->sets.size + ntohl(offset)) / 4));
    }
    put_bytes(&archive->sets, archive->blocks.bytes, archive->blocks.size);
    archive->blocks.size = 0;
    write_record(&archive->sets, archive->volume);
}

static inline void archive_close(struct archive *archive, uint32_t time)
{
    archive_mark(archive, time);
    if (fclose(archive->meta) | fclose(archive->index) | fclose(archive->volume))
        err(1, "the archive");
}

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "util/util.h"

int file_reread(int fd, char *text, size_t size)
{
    const ssize_t length = pread(fd, text, size - 1, 0);

    text[length < 0 ? 0 : length] = '\0';
    return length < 0 ? -errno : 0;
}

int file_read(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    vsnprintf(path, sizeof(path), path_format, arguments);
    va_end(arguments);

    *text = '\0';
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;

    const int error = file_reread(fd, text, size);
    close(fd);
    return error;
}

static int write_text(int fd, const char *text, mode_t mode, bool syncs)
{
    for (size_t left = strlen(text); left > 0;) {
        const ssize_t length = write(fd, text, left);

        if (length < 0)
            return -errno;
        text += length;
        left -= (size_t)length;
    }
    return fchmod(fd, mode) < 0 || (syncs && fsync(fd) < 0) ? -errno : 0;
}

int file_replace(const char *path, const char *text, mode_t mode, bool syncs)
{
    AUTO_FREE char *draft = alloc_format("%s.XXXXXX", path);
    const int fd = mkostemp(draft, O_CLOEXEC);

    if (fd < 0)
        return -errno;

    int error = write_text(fd, text, mode, syncs);
    close(fd);
    if (error == 0 && rename(draft, path) < 0)
        error = -errno;
    if (error < 0)
        unlink(draft);
    return error;
}

long file_number(long if_missing, const char *folder, const char *name)
{
    char text[32];

    return file_read(text, sizeof(text), "%s/%s", folder, name) == 0 ? strtol(text, NULL, 10) : if_missing;
}

static bool is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static int list(const char *folder, bool of_folders, struct vec *names)
{
    DIR *listing = opendir(folder);

    if (!listing)
        return -errno;
    for (const struct dirent *entry; (errno = 0, entry = readdir(listing));)
        if ((entry->d_type == DT_DIR || entry->d_type == DT_LNK) == of_folders && !is_dots(entry->d_name))
            vec_append(names, alloc_text(entry->d_name));

    const int error = -errno;
    closedir(listing);
    return error;
}

int file_list_folders(const char *folder, struct vec *names)
{
    return list(folder, true, names);
}

int file_list_files(const char *folder, struct vec *names)
{
    return list(folder, false, names);
}

int file_list_some_folders(int folder, off_t *place, struct vec *names)
{
    /* The name of a cgroup can be as long as a path. */
    _Alignas(struct dirent64) char buffer[2 * PATH_MAX];
    const ssize_t length =
        lseek(folder, *place, SEEK_SET) < 0 ? -1 : getdents64(folder, buffer, sizeof(buffer));

    if (length < 0)
        return -errno;
    for (const char *at = buffer; at < buffer + length;) {
        const struct dirent64 *entry = (const struct dirent64 *)at;
        const char *name = at + offsetof(struct dirent64, d_name);

        if (entry->d_type == DT_DIR && !is_dots(name))
            vec_append(names, alloc_text(name));
        *place = entry->d_off;
        at += entry->d_reclen;
    }
    return length > 0;
}

int file_list_first_folders(const char *folder, struct vec *names)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (fd < 0)
        return -errno;

    const int status = file_list_some_folders(fd, &(off_t){0}, names);
    close(fd);
    return status < 0 ? status : 0;
}

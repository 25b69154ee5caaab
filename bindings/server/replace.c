#include "replace.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <uv.h>

enum { MAX_LINKS = 40 }; /* as many as Linux follows */

typedef struct content {
    const char *bytes;
    size_t size;
    bool atomic_only;
} content;

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

int follow_links(const char *name, char path[PATH_MAX]) {
    if (snprintf(path, PATH_MAX, "%s", name) >= PATH_MAX) return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t size = readlink(path, target, sizeof target);
        if (size < 0) return errno == EINVAL || errno == ENOENT ? 0 : errno;
        int start = target[0] == '/' ? 0 : folder_length(path);
        if (start + size >= PATH_MAX) return ENAMETOOLONG;
        memcpy(path + start, target, (size_t)size);
        path[start + size] = '\0';
    }
    return ELOOP;
}

/* A writer holds a lock on its draft, so a draft that can be locked was left by a process that died. */
static void remove_abandoned_drafts(DIR *folder, const char *prefix) {
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0) continue;
        int draft = openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        if (draft < 0) continue;
        if (flock(draft, LOCK_EX | LOCK_NB) == 0) unlinkat(dirfd(folder), entry->d_name, 0);
        close(draft);
    }
}

/* Only root may give a file away, but any member of a group may give it to that group. An access control list is
 * one of the extended attributes. What cannot be kept is no reason to lose the new content. */
static void copy_attributes(const char *path, const struct stat *old, int draft) {
    bool has_group = fchown(draft, old->st_uid, old->st_gid) == 0 || fchown(draft, (uid_t)-1, old->st_gid) == 0;
    char names[4096], value[4096];
    ssize_t size = listxattr(path, names, sizeof names);
    for (const char *name = names; size > 0 && name < names + size; name += strlen(name) + 1) {
        ssize_t value_size = getxattr(path, name, value, sizeof value);
        if (value_size >= 0) fsetxattr(draft, name, value, (size_t)value_size, 0);
    }
    /* Another group must not inherit the old group's rights, so it gets those of everybody else. */
    mode_t mode = old->st_mode & ALLPERMS;
    fchmod(draft, has_group ? mode : (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3);
}

static int write_and_sync(int file, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, bytes + done, size - done);
        if (written < 0 && errno != EINTR) return errno;
        if (written > 0) done += (size_t)written;
    }
    return ftruncate(file, (off_t)size) == 0 && fsync(file) == 0 ? 0 : errno;
}

/* The space is reserved first, so that a full disk is noticed while the old content is still whole. */
static int overwrite(const char *path, content wanted) {
    if (wanted.atomic_only) return EBUSY;
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) return errno;
    bool has_room =
        wanted.size == 0 || fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)wanted.size) == 0 || errno == EOPNOTSUPP;
    int error = has_room ? write_and_sync(file, wanted.bytes, wanted.size) : errno;
    close(file);
    return error;
}

/* Whether the folder or a mount forbids a new file under this name, although the file itself may be written. */
static bool forbids_renaming(int error) {
    return error == EBUSY || error == EXDEV || error == EACCES || error == EPERM || error == EROFS;
}

/* `old` is NULL if there is no file yet. */
static int replace_in_folder(DIR *folder, const char *path, const struct stat *old, content wanted) {
    const char *name = path + folder_length(path);
    char draft_name[NAME_MAX + 1];
    int prefix_length = snprintf(draft_name, sizeof draft_name, ".%.200s.gait-draft-", name);
    remove_abandoned_drafts(folder, draft_name);
    snprintf(draft_name + prefix_length, sizeof draft_name - (size_t)prefix_length, "%" PRIx64, uv_hrtime());

    int at = dirfd(folder);
    int draft = openat(at, draft_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);
    if (draft < 0) return old && forbids_renaming(errno) ? overwrite(path, wanted) : errno;
    flock(draft, LOCK_EX | LOCK_NB);
    if (old) copy_attributes(path, old, draft);

    int error = write_and_sync(draft, wanted.bytes, wanted.size);
    if (error == 0 && renameat(at, draft_name, at, name) == 0) {
        /* Some file systems cannot sync a folder, and say so with EINVAL. */
        if (fsync(at) != 0 && errno != EINVAL) error = errno;
    } else {
        /* The draft stays until the file is overwritten, so that a crash meanwhile leaves one whole copy. */
        if (error == 0) error = old && forbids_renaming(errno) ? overwrite(path, wanted) : errno;
        unlinkat(at, draft_name, 0);
    }
    close(draft);
    return error;
}

int replace_file(const char *name, const char *bytes, size_t size, bool atomic_only) {
    content wanted = {bytes, size, atomic_only};
    char path[PATH_MAX], folder_path[PATH_MAX + 1];
    int error = follow_links(name, path);
    if (error != 0) return error;

    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT) return errno;
    if (exists && !S_ISREG(old.st_mode)) return S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
    if (exists && access(path, W_OK) != 0) return errno;

    snprintf(folder_path, sizeof folder_path, "%.*s.", folder_length(path), path);
    DIR *folder = opendir(folder_path);
    if (!folder) return exists && forbids_renaming(errno) ? overwrite(path, wanted) : errno;
    error = replace_in_folder(folder, path, exists ? &old : NULL, wanted);
    closedir(folder);
    return error;
}

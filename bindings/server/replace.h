/* Replaces a file's content so that a crash or a power cut leaves either the old content or the new.
 *
 * The new content goes to a draft beside the file, which is synced and renamed over it. Nothing here touches Lua or
 * the loop, so it may run on any thread.
 */
#ifndef GAIT_SERVER_REPLACE_H
#define GAIT_SERVER_REPLACE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns 0 once the content is on the disk, or an errno value; ENOTSUP means that `name` is a device, pipe or socket.
 *
 * A missing file is made. Symbolic links are followed and stay links. The mode, group, owner and extended attributes
 * are kept as far as this user may set them. A file that may be written but not renamed over, such as one that is
 * bind-mounted, is overwritten in place, which is the one case that is not atomic. With `atomic_only` it is left alone,
 * and the result is EBUSY.
 */
int replace_file(const char *name, const char *bytes, size_t size, bool atomic_only);

/* Finds the file that would be replaced. Unlike realpath, this also follows a link to a file that does not exist yet.
 * Returns 0 or an errno value. */
int follow_links(const char *name, char path[PATH_MAX]);

#endif

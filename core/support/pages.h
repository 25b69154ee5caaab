/* This file asks the system for large pages, on which a large block that is read all over is faster. */
#ifndef GAIT_SUPPORT_PAGES_H
#define GAIT_SUPPORT_PAGES_H

#include <stddef.h>

/* Asks for them, if the block is large enough and the system has them. Returns `block`, which may be NULL. */
void *on_large_pages(void *block, size_t size);

#endif

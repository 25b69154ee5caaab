/* These attributes make the commonest path through a tick into one function, and keep the rarer paths out of it. */
#ifndef GAIT_SUPPORT_INLINING_H
#define GAIT_SUPPORT_INLINING_H

#define ALL_INLINE __attribute__((flatten))
#define OUT_OF_LINE __attribute__((noinline))

#endif

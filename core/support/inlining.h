/* The commonest path through a tick is made into one function, and the rarer ones are kept out of it. */
#ifndef GAIT_SUPPORT_INLINING_H
#define GAIT_SUPPORT_INLINING_H

#define ALL_INLINE __attribute__((flatten))
#define OUT_OF_LINE __attribute__((noinline))

#endif

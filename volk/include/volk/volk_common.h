/* Macros and types that programs written for VOLK use. */
#ifndef INCLUDED_LIBVOLK_COMMON_H
#define INCLUDED_LIBVOLK_COMMON_H

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>

#define __VOLK_ATTR_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __VOLK_ATTR_UNUSED __attribute__((unused))
#define __VOLK_ATTR_INLINE __attribute__((always_inline))
#define __VOLK_ATTR_DEPRECATED __attribute__((deprecated))
#define __VOLK_ATTR_EXPORT __attribute__((visibility("default")))
#define __VOLK_ATTR_IMPORT __VOLK_ATTR_EXPORT
#define __VOLK_PREFETCH(address) __builtin_prefetch(address)
#define __VOLK_ASM __asm__
#define VOLK_API __VOLK_ATTR_EXPORT

#ifdef __cplusplus
#define __VOLK_DECL_BEGIN extern "C" {
#define __VOLK_DECL_END }
#else
#define __VOLK_DECL_BEGIN
#define __VOLK_DECL_END
#endif

/* 10 * log10(2) */
#define volk_log2to10factor 3.0102999566398120

static inline float log2f_non_ieee(float x) { return x == 0 ? -127 : x == INFINITY ? 127 : log2f(x); }

#endif

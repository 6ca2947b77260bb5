#ifndef INCLUDED_VOLK_MALLOC_H
#define INCLUDED_VOLK_MALLOC_H

#include <stdlib.h>
#include <volk/volk_common.h>

__VOLK_DECL_BEGIN

/* Gives null if either argument is 0, or there is no memory. The alignment is rounded up to a power of two. */
VOLK_API void* volk_malloc(size_t size, size_t alignment);
VOLK_API void volk_free(void* memory);

__VOLK_DECL_END
#endif

/* How the library was built. */
#ifndef INCLUDED_VOLK_CONSTANTS_H
#define INCLUDED_VOLK_CONSTANTS_H

#include <volk/volk_common.h>

__VOLK_DECL_BEGIN

VOLK_API const char* volk_prefix(void);
VOLK_API const char* volk_version(void);
VOLK_API const char* volk_c_compiler(void);
VOLK_API const char* volk_compiler_flags(void);
VOLK_API const char* volk_available_machines(void);

__VOLK_DECL_END
#endif

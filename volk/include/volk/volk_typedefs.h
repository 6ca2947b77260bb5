/* p_NAME is the type of a pointer to the kernel volk_NAME. */
#ifndef INCLUDED_VOLK_TYPEDEFS
#define INCLUDED_VOLK_TYPEDEFS

#include <inttypes.h>
#include <volk/volk_complex.h>

#define ARGAND_VOLK(name, parameters, ...) typedef void(*p_##name) parameters;
#include <volk/volk_kernels.def>
#undef ARGAND_VOLK

#endif

/* Argand's replacement for VOLK 3.3: the same names and signatures, for C and C++. */
#ifndef INCLUDED_VOLK_RUNTIME
#define INCLUDED_VOLK_RUNTIME

#include <stdbool.h>
#include <stdlib.h>
#include <volk/volk_common.h>
#include <volk/volk_malloc.h>
#include <volk/volk_typedefs.h>
#include <volk/volk_version.h>

__VOLK_DECL_BEGIN

/* The implementations that a kernel's _manual form can name. */
typedef struct volk_func_desc {
  const char** impl_names;
  const int* impl_deps;
  const bool* impl_alignment;
  size_t n_impls;
} volk_func_desc_t;

/* Such as "argand_avx2". */
VOLK_API const char* volk_get_machine(void);
VOLK_API void volk_list_machines(void);

/* The width of the vectors in use. No kernel needs its arrays aligned, not even in its _a form. */
VOLK_API size_t volk_get_alignment(void);
VOLK_API bool volk_is_aligned(const void* address);
#define VOLK_OR_PTR(first, second) ((const void*)((intptr_t)(first) | (intptr_t)(second)))

#define ARGAND_VOLK_LIST(...) __VA_ARGS__
#define ARGAND_VOLK(name, parameters, ...)                                                \
  extern VOLK_API p_##name volk_##name, volk_##name##_a, volk_##name##_u;                 \
  VOLK_API void volk_##name##_manual(ARGAND_VOLK_LIST parameters, const char* impl_name); \
  VOLK_API volk_func_desc_t volk_##name##_get_func_desc(void);
#include <volk/volk_kernels.def>
#undef ARGAND_VOLK

__VOLK_DECL_END
#endif

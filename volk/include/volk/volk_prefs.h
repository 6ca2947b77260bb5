/* The file that volk_profile writes. These functions read it, but Argand's kernels never need it. */
#ifndef INCLUDED_VOLK_PREFS_H
#define INCLUDED_VOLK_PREFS_H

#include <stdlib.h>
#include <volk/volk_common.h>

__VOLK_DECL_BEGIN

typedef struct volk_arch_pref {
  char name[128];
  char impl_a[128];
  char impl_u[128];
} volk_arch_pref_t;

/* `path` has room for 512 bytes. It is left empty if the file `must_exist` and doesn't. */
VOLK_API void volk_get_config_path(char* path, bool must_exist);
/* Returns how many there are. The caller frees them. */
VOLK_API size_t volk_load_preferences(volk_arch_pref_t** preferences);

__VOLK_DECL_END
#endif

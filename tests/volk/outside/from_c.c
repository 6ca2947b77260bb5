/* A C program written for VOLK. Its first calls come from eight threads at once. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <volk/constants.h>
#include <volk/volk.h>
#include <volk/volk_prefs.h>

static void* work(void* failed) {
  lv_32fc_t* x = (lv_32fc_t*)volk_malloc(9 * sizeof *x, volk_get_alignment());
  lv_32fc_t sum;
  for (int i = 0; i < 9; ++i) x[i] = lv_cmake(3.0F, 4.0F);
  volk_32fc_s32fc_multiply_32fc(x, x, lv_conj(x[0]), 9);
  volk_32fc_x2_dot_prod_32fc_a(&sum, x, x, 9);
  *(int*)failed = lv_creal(sum) != 9 * 625 || lv_cimag(sum) != 0 || !volk_is_aligned(x);
  volk_free(x);
  return NULL;
}

int main(void) {
  pthread_t threads[8];
  int failed[8];
  int failures = strncmp(volk_get_machine(), "argand_", 7) != 0;
  for (int i = 0; i < 8; ++i) pthread_create(&threads[i], NULL, work, &failed[i]);
  for (int i = 0; i < 8; ++i) {
    pthread_join(threads[i], NULL);
    failures += failed[i];
  }
  printf("VOLK %s on %s\n", volk_version(), volk_get_machine());
  return failures;
}

// Helpers of the floating-point bodies. They are macros, since C has no other way to serve both precisions.

#define NORM(z) fma(z.im, z.im, z.re * z.re)
#define IS_INFINITE(z) (fabs(z.re) == FLOAT_INFINITY || fabs(z.im) == FLOAT_INFINITY)
#define SCALE(z, by)         \
  {                          \
    const Real scale = by;   \
    z.re *= scale, z.im *= scale; \
  }

// A power of two that brings z's norm into the safe range, or for a direction of -1 its inverse.
#define GROWTH(direction) ((direction) > 0 ? BY_PRECISION(0x1p90f, 0x1p600) : BY_PRECISION(0x1p-90f, 0x1p-600))
#define SAFE_SCALE(z, direction)                                   \
  (NORM(z) < BY_PRECISION(0x1p-100f, 0x1p-900) ? GROWTH(direction) \
   : NORM(z) > BY_PRECISION(0x1p100f, 0x1p900) ? GROWTH(-(direction)) : 1)

// An infinite number becomes its direction.
#define UNIT_IF_INFINITE(part) copysign((Real)(fabs(part) == FLOAT_INFINITY), part)
#define MAKE_SAFE(z)                                                        \
  if (IS_INFINITE(z)) z.re = UNIT_IF_INFINITE(z.re), z.im = UNIT_IF_INFINITE(z.im); \
  else SCALE(z, SAFE_SCALE(z, 1))

// Rounds half to even and saturates, and NaN gives 0. Without branches or rint, PoCL vectorises it.
FUNCTION i32 quantized(float stored, i32 lowest, i32 highest) {
  const float shift = fabs(stored) < 0x1p23f ? copysign(0x1p23f, stored) : 0;
  const float rounded = stored + shift - shift;
  const i32 end = rounded >= (float)highest ? highest : rounded <= (float)lowest ? lowest : 0;
  return end + (i32)((rounded > (float)lowest) & (rounded < (float)highest) ? rounded : 0);
}
#define QUANTIZED(part) quantized(part * full_scale + zero, OUT_LOWEST, OUT_HIGHEST)

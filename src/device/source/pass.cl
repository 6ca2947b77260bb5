// The loop of a pass over arrays, and the first stage of its reductions. A work-item takes PACK elements at a time.

#if GROUP > 1
// On a GPU, neighbouring work-items take neighbouring packs, each with one load of up to 16 bytes. A misaligned
// array is read element by element, but in the same order, so sums keep their bits.
#define LANES 1
#define FOR_EACH_PACK for (u32 i = (GROUP_ID * GROUP + LOCAL_ID) * PACK; i < n; i += GROUPS * GROUP * PACK)
#define FOR_EACH_ELEMENT UNROLL for (u32 k = 0; k < PACK; ++k)
#define IS_ELEMENT (k < count)
#define AT(array) array##_pack.of[k]
#define IS_WHOLE(array) (count == PACK && (u64)array % sizeof(array##_Pack) == 0)
#define RESERVE(Type, array)                                                  \
  typedef struct ALIGNED(PACK * sizeof(Type)) { Type of[PACK]; } array##_Pack; \
  array##_Pack array##_pack
#define LOAD(array)                                                 \
  if (IS_WHOLE(array)) array##_pack = *(GLOBAL array##_Pack*)(array + i); \
  else FOR_EACH_ELEMENT AT(array) = array[IS_ELEMENT ? i + k : i]
#define STORE(array)                                                \
  if (IS_WHOLE(array)) *(GLOBAL array##_Pack*)(array + i) = array##_pack; \
  else FOR_EACH_ELEMENT if (IS_ELEMENT) array[i + k] = AT(array)
#else
// On a CPU, a work-item has one stretch of the arrays, and a loop over a pack that the compiler can vectorise.
#define LANES PACK
#define SHARE ((n / (PACK * GROUPS) + 1) * (u64)PACK)
#define FOR_EACH_PACK for (u64 i = GROUP_ID * SHARE, end = min(i + SHARE, (u64)n); i < end; i += PACK)
#define FOR_EACH_ELEMENT _Pragma("clang loop vectorize(assume_safety)") for (u64 k = 0; k < count; ++k)
#define IS_ELEMENT 1
#define AT(array) array[i + k]
#define RESERVE(Type, array)
#define LOAD(array)
#define STORE(array)
#endif

#ifdef REDUCES
// A channel is a sum as two doubles, or an extreme and its index. Each work-group writes one pair for each channel.
#define LANE (LANES == 1 ? 0 : k)
#define SUM(name) double name[LANES] = {0}, name##_more[LANES] = {0}
#define BEST(name)   \
  double name[LANES]; \
  i32 name##_more[LANES] = {0}; \
  for (u32 k = 0; k < LANES; ++k) name[k] = -FLOAT_INFINITY

FUNCTION cf64 added(cf64 sum, cf64 term) {
  const double high = sum.re + term.re;
  const double from_term = high - sum.re;
  sum.im += (sum.re - (high - from_term)) + (term.re - from_term) + term.im;
  sum.re = high;
  return sum;
}

// The first NaN, or else the first of the greatest.
FUNCTION cf64 better(cf64 a, cf64 b) {
  const bool tied = a.re == b.re || (a.re != a.re && b.re != b.re);
  return (tied ? b.im < a.im : b.re > a.re || b.re != b.re) ? b : a;
}

#define ADD(name, term) name[LANE] += term
#define ADD_EXACTLY(name, term)                                                 \
  {                                                                             \
    const cf64 before = {name[LANE], name##_more[LANE]}, next = {term, 0};       \
    const cf64 after = added(before, next);                                     \
    name[LANE] = after.re, name##_more[LANE] = after.im;                         \
  }
#define OFFER(name, key)                                                \
  {                                                                     \
    const double held = name[LANE];                                      \
    const i32 held_at = name##_more[LANE];                               \
    const bool wins = !(key <= held) & (held == held);                   \
    name[LANE] = wins ? key : held;                                      \
    name##_more[LANE] = wins ? (i32)(i + k) : held_at;                   \
  }

// Joins the lanes and then the work-items, always in the same order.
#define HAND_IN(name, join, channel)                                        \
  {                                                                         \
    cf64 total = {name[0], (double)name##_more[0]};                          \
    _Pragma("unroll 1") for (u32 k = 1; k < LANES; ++k) {                    \
      const cf64 lane = {name[k], (double)name##_more[k]};                   \
      total = join(total, lane);                                            \
    }                                                                       \
    for (u32 reach = GROUP / 2; reach > 0; reach /= 2) {                     \
      if (LOCAL_ID >= reach && LOCAL_ID < 2 * reach) room[LOCAL_ID] = total; \
      BARRIER;                                                              \
      if (LOCAL_ID < reach) total = join(total, room[LOCAL_ID + reach]);     \
    }                                                                       \
    if (LOCAL_ID == 0) partials[GROUP_ID * CHANNELS + channel] = total;      \
    if (GROUP > 1) BARRIER;                                                 \
  }
#endif

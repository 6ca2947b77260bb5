// What the product kernels share. Sample is the stored type, and Sum holds a whole sum.

// Samples by item of the batch, time and input. `sign` multiplies the imaginary part.
#define GRID(name) \
  ARRAY(name), ARRAY(name##_im), u64 name##_item_stride, u64 name##_time_stride, u64 name##_input_stride, i32 name##_sign
#define INDEX(name, item, time, input) ((item) * name##_item_stride + (time) * name##_time_stride + (input) * name##_input_stride)
#ifdef SPLIT
#define OPEN_GRID(name) OPEN(f32, name); OPEN(f32, name##_im)
#define REAL_AT(name, index) name[index]
#define IMAG_AT(name, index) name##_im[index]
#else
#define OPEN_GRID(name) OPEN(Sample, name)
#define REAL_AT(name, index) (REAL_OF(name[index]) - ZERO)
#define IMAG_AT(name, index) (IMAG_OF(name[index]) - ZERO)
#endif

// Adds one product to a pair, in the precision of Part.
#define ADD_PRODUCT(Part, sum, item, time, i, j)                                                       \
  {                                                                                                    \
    const u64 at_left = INDEX(left, item, time, i), at_right = INDEX(right, item, time, j);             \
    const Part a_re = REAL_AT(left, at_left), a_im = left_sign * IMAG_AT(left, at_left);                \
    const Part b_re = REAL_AT(right, at_right), b_im = right_sign * IMAG_AT(right, at_right);           \
    sum.re = fma(a_re, b_re, fma(-a_im, b_im, sum.re)), sum.im = fma(a_re, b_im, fma(a_im, b_re, sum.im)); \
  }

// A float sum of this many products stays within 1e-5.
#define TIMES_IN_FLOAT 64

#ifdef CORRELATES
#define SUMS_IN_ITEM (rows * (rows + 1) / 2)
#define PLACE(i, j) ((i) * ((i) + 1) / 2 + (j))
#else
#define SUMS_IN_ITEM (rows * columns)
#define PLACE(i, j) ((i) * columns + (j))
#endif

// Gaussian elimination, one matrix to a work-item. With no `b`, it gives Cholesky's factor or the inverse.
// `Stored` is the matrices' type, and `Complex` and `Real` are those of the work.

#if GROUP > 1
// Neighbouring work-items keep each element side by side, so that their loads coalesce.
#define M(i, j) work[((i) * n + (j)) * count + item]
#else
#define M(i, j) work[(GROUP_ID * n + (i)) * n + (j)]
#endif
#define X(i, j) x[(u64)(i) * columns + (j)]

FUNCTION Complex made_of(Real re, Real im) {
  const Complex z = {re, im};
  return z;
}
FUNCTION Complex product(Complex x, Complex y) {
  return made_of(fma(x.re, y.re, -(x.im * y.im)), fma(x.re, y.im, x.im * y.re));
}
FUNCTION Complex less_product(Complex from, Complex x, Complex y) {
  return made_of(fma(x.im, y.im, fma(-x.re, y.re, from.re)), fma(-x.im, y.re, fma(-x.re, y.im, from.im)));
}
FUNCTION Real size_of(Complex z) { return fabs(z.re) + fabs(z.im); }
FUNCTION Complex reciprocal(Complex z) {
  const Real scale = 1 / size_of(z), re = z.re * scale, im = z.im * scale;
  const Real factor = scale / fma(re, re, im * im);
  return made_of(re * factor, -im * factor);
}

KERNEL(u32 count, u32 n, u32 columns, u32 is_hermitian, u32 is_triangle, u32 factors, ARRAY(a), u64 a_stride,
       ARRAY(b), u64 b_stride, ARRAY(out), ARRAY(work), ARRAY(failed)) {
  OPEN(const Stored, a);
  OPEN(const Complex, b);
  OPEN(Complex, out);
  OPEN(Complex, work);
  OPEN(u8, failed);
  const u32 sides = factors ? 0 : columns;
  FOR_EACH_ITEM(item, count) {
    GLOBAL Complex* const x = out + (u64)item * n * columns;
    for (u32 i = 0; i < n; ++i) {
      for (u32 j = is_hermitian ? i : 0; j < n; ++j) {
        const bool is_mirrored = j > i && (is_hermitian || is_triangle);
        const u32 row = is_mirrored ? j : i, column = is_mirrored ? i : j;
        const Stored z = a[item * a_stride + (is_triangle ? row * (row + 1) / 2 : row * n) + column];
        M(i, j) = made_of((Real)z.re, is_mirrored ? -(Real)z.im : (Real)z.im);
      }
    }
    for (u32 i = 0; i < n; ++i) {
      for (u32 j = 0; j < sides; ++j)
        X(i, j) = b_memory != 0 ? b[item * b_stride + (u64)i * columns + j] : made_of(i == j ? 1 : 0, 0);
    }

    // The multipliers stay below the diagonal.
    bool is_sound = true;
    for (u32 k = 0; k < n && is_sound; ++k) {
      u32 row = k;
      for (u32 i = k + 1; i < n && !is_hermitian; ++i) {
        if (size_of(M(i, k)) > size_of(M(row, k))) row = i;
      }
      for (u32 j = 0; j < n && row != k; ++j) {
        const Complex displaced = M(k, j);
        M(k, j) = M(row, j);
        M(row, j) = displaced;
      }
      for (u32 j = 0; j < sides && row != k; ++j) {
        const Complex displaced = X(k, j);
        X(k, j) = X(row, j);
        X(row, j) = displaced;
      }
      if (is_hermitian) M(k, k).im = 0;
      Real subtracted = 0;
      for (u32 p = 0; p < k; ++p) subtracted += size_of(product(M(k, p), M(p, k)));
      const Real size = is_hermitian ? M(k, k).re : size_of(M(k, k));
      is_sound = size > LEAST_PIVOT * subtracted + LEAST_NORMAL && size < FLOAT_INFINITY;

      const Complex inverse = reciprocal(M(k, k));
      for (u32 i = k + 1; i < n; ++i) {
        const Complex factor = product(is_hermitian ? made_of(M(k, i).re, -M(k, i).im) : M(i, k), inverse);
        M(i, k) = factor;
        for (u32 j = is_hermitian ? i : k + 1; j < n; ++j) M(i, j) = less_product(M(i, j), factor, M(k, j));
        for (u32 j = 0; j < sides; ++j) X(i, j) = less_product(X(i, j), factor, X(k, j));
      }
    }
    failed[item] = is_sound ? 0 : 1;

    for (u32 k = n; k-- > 0;) {
      if (!is_sound) {
        for (u32 j = 0; j < columns; ++j) X(k, j) = made_of(FLOAT_NAN, FLOAT_NAN);
      } else if (factors) {
        const Real root = sqrt(M(k, k).re);
        for (u32 i = 0; i < n; ++i)
          X(i, k) = i > k ? made_of(M(i, k).re * root, M(i, k).im * root) : made_of(i == k ? root : 0, 0);
      } else {
        const Complex inverse = reciprocal(M(k, k));
        for (u32 j = 0; j < columns; ++j) {
          Complex rest = X(k, j);
          for (u32 i = k + 1; i < n; ++i) rest = less_product(rest, M(k, i), X(i, j));
          X(k, j) = product(rest, inverse);
        }
      }
    }
  }
}

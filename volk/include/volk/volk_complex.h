/* Complex types that have the same layout in C and in C++. */
#ifndef INCLUDED_VOLK_COMPLEX_H
#define INCLUDED_VOLK_COMPLEX_H

#include <stdint.h>

#ifdef __cplusplus
extern "C++" {
#include <complex>
#define ARGAND_VOLK_COMPLEX(fixed, builtin) std::complex<fixed>

template <class Part>
std::complex<Part> lv_cmake(const Part& re, const Part& im) {
  return std::complex<Part>(re, im);
}
template <class Complex>
typename Complex::value_type lv_creal(const Complex& z) {
  return z.real();
}
template <class Complex>
typename Complex::value_type lv_cimag(const Complex& z) {
  return z.imag();
}
template <class Complex>
Complex lv_conj(const Complex& z) {
  return std::conj(z);
}
}
#else
#include <complex.h>
#define ARGAND_VOLK_COMPLEX(fixed, builtin) builtin _Complex

/* The operators serve the integer types too, which C's own functions don't. */
#define lv_cmake(re, im) ((re) + (im)*_Complex_I)
#define lv_creal(z) (__real__(z))
#define lv_cimag(z) (__imag__(z))
#define lv_conj(z) (~(z))
#endif

typedef ARGAND_VOLK_COMPLEX(int8_t, signed char) lv_8sc_t;
typedef ARGAND_VOLK_COMPLEX(int16_t, short) lv_16sc_t;
typedef ARGAND_VOLK_COMPLEX(int32_t, int) lv_32sc_t;
typedef ARGAND_VOLK_COMPLEX(int64_t, long long) lv_64sc_t;
typedef ARGAND_VOLK_COMPLEX(float, float) lv_32fc_t;
typedef ARGAND_VOLK_COMPLEX(double, double) lv_64fc_t;

#endif

// Sums of outer products, one element at a time in double precision, which is exact for integer samples.
#pragma once

#include "core/product_entries.hpp"
#include "reference/complex.hpp"

namespace argand::reference {

template <class Sample>
cf64 value_at(const Grid<Sample>& grid, std::size_t time, std::size_t input) {
  const cf64 value = parts<double>(grid.at(time, input)) - cf64(kOffsetOf<Sample>, kOffsetOf<Sample>);
  return grid.conjugate ? std::conj(value) : value;
}

template <class Sample>
cf64 sum_of_products(const Grid<Sample>& left, const Grid<Sample>& right, std::size_t times) {
  cf64 sum;
  for (std::size_t t = 0; t < times; ++t) multiply_add(value_at(left, t, 0), value_at(right, t, 0), sum, sum);
  return sum;
}

inline void add_to(cf64& total, cf64 sum) { total += sum; }
inline void add_to(cs64& total, cf64 sum) {
  total.re += static_cast<std::int64_t>(sum.real());
  total.im += static_cast<std::int64_t>(sum.imag());
}

inline void blend_into(cf32& out, cf64 product, const Blend& blend) {
  if (blend.alpha != cf32(1)) multiply(product, cf64(blend.alpha), product);
  if (blend.beta != cf32(0)) multiply_add(cf64(out), cf64(blend.beta), product, product);
  out = cf32(product);
}

template <class Sample>
void add_outer_sums(const OuterSums<Sample>& job) {
  for (std::size_t i = job.first_row; i < job.rows; ++i) {
    for (std::size_t j = 0; j < job.columns_of(i); ++j) {
      add_to(job.row(i)[j], sum_of_products(job.left.from(0, i), job.right.from(0, j), job.times));
    }
  }
}

inline void short_products(const ShortProducts& job) {
  cf32* out = job.out;
  for (std::size_t item = 0; item < job.batch; ++item) {
    const Grid<cf32> left = job.left.moved(item * job.left_batch_stride);
    const Grid<cf32> right = job.right.moved(item * job.right_batch_stride);
    for (std::size_t i = 0; i < job.rows; ++i) {
      for (std::size_t j = 0; j < job.columns; ++j)
        blend_into(*out++, sum_of_products(left.from(0, i), right.from(0, j), job.times), job.blend);
    }
  }
}

constexpr ProductEntries product_entries() {
  return {{add_outer_sums<cf32>, add_outer_sums<cs16>, add_outer_sums<cs8>, add_outer_sums<cu8>,
           add_outer_sums<cs4>, add_outer_sums<cu4>},
          short_products};
}

}  // namespace argand::reference

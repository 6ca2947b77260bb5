// Sums of outer products, one element at a time in double precision, which is exact for integer samples.
#pragma once

#include "core/elements.hpp"
#include "kernels/correlator/table.hpp"

namespace argand::reference {

template <class Sample>
cf64 value_at(const Grid<Sample>& grid, std::size_t time, std::size_t input) {
  const cf64 value = parts<double>(grid.at(time, input)) - cf64(kOffsetOf<Sample>, kOffsetOf<Sample>);
  return grid.conjugate ? std::conj(value) : value;
}

template <class Sample>
cf64 sum_of_products(const Grid<Sample>& left, const Grid<Sample>& right, std::size_t times) {
  cf64 sum;
  for (std::size_t t = 0; t < times; ++t) sum += complex_product(value_at(left, t, 0), value_at(right, t, 0));
  return sum;
}

inline void add_to(cf64& total, cf64 sum) { total += sum; }
inline void add_to(cs64& total, cf64 sum) {
  total.re += static_cast<std::int64_t>(sum.real());
  total.im += static_cast<std::int64_t>(sum.imag());
}

template <class Sample>
void add_outer_sums(const OuterSums<Sample>& job) {
  job.clear_if_overwriting();
  for (std::size_t i = job.first_row; i < job.rows; ++i) {
    for (std::size_t j = 0; j < job.columns_of(i); ++j) {
      const cf64 sum = sum_of_products(job.left.from(0, i), job.right.from(0, j), job.times);
      add_to(job.row(i)[j], job.triangle && i == j ? sum.real() : sum);
    }
  }
}

}  // namespace argand::reference

#include "reference/products.hpp"

#include "simd/targets.hpp"
// Last, since they set the target.
#include "simd/product_direct.hpp"
#include "simd/product_packed.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

/// Integers gain from packing sooner, since one instruction then covers several times.
template <class Sample>
void add_outer_sums(const OuterSums<Sample>& job) {
  constexpr std::size_t kMostDirect = sizeof(Sample) <= 2 ? 8 : kFewInputs;
  const std::size_t narrowest = job.triangle ? job.columns : std::min(job.rows, job.columns);
  narrowest <= kMostDirect ? add_directly(job) : PackedProducts<Sample>::add(job);
}

}  // namespace

void install_products(Table& table) {
  table.products = {{add_outer_sums<cf32>, add_outer_sums<cs16>, add_outer_sums<cs8>, add_outer_sums<cu8>,
                     add_outer_sums<cs4>, add_outer_sums<cu4>},
                    short_products};
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();

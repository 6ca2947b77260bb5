#include "kernels/correlator/reference.hpp"
// Last, since they set the target.
#include "kernels/correlator/simd_direct.hpp"
#include "kernels/correlator/simd_lags.hpp"
#include "kernels/correlator/simd_lanes.hpp"
#include "kernels/correlator/simd_packed.hpp"

HWY_BEFORE_NAMESPACE();
namespace argand::ARGAND_SIMD_TARGET {
namespace {

template <class Sample>
void add_outer_sums(const OuterSums<Sample>& job) {
  if constexpr (sizeof(Sample) <= 2) {
    if (job.triangle && job.columns <= kMostLaggedInputs && job.times >= 64) return add_by_lags(job);
  }
  const std::size_t narrowest = job.triangle ? job.columns : std::min(job.rows, job.columns);
  if (narrowest <= kFewInputsOf<Sample> && (job.triangle || std::is_same_v<Sample, cf32>))
    return add_directly(job);
  PackedProducts<Sample>::add(job);
}

}  // namespace

void install(CorrelatorTable& table, Isa /*target*/) {
  table.outer_sums = {add_outer_sums<cf32>, add_outer_sums<cs16>, add_outer_sums<cs8>,
                      add_outer_sums<cu8>,  add_outer_sums<cs4>,  add_outer_sums<cu4>};
  table.lane_sums = {LaneCorrelation<cf32>::add, nullptr,
                     LaneCorrelation<cs8>::add,  LaneCorrelation<cu8>::add,
                     LaneCorrelation<cs4>::add,  LaneCorrelation<cu4>::add};
  table.lanes = kLanes<float>;
}

}  // namespace argand::ARGAND_SIMD_TARGET
HWY_AFTER_NAMESPACE();

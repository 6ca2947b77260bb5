// A checked call, and the two back ends that run it.
#pragma once

#include "device/accelerator.hpp"
#include "device/source.hpp"
#include "kernels/solvers/table.hpp"

namespace argand::solvers {

/// The correlator's exact sums are solved in double precision.
template <class Element>
using RealFor = std::conditional_t<std::is_same_v<Element, cf32>, float, double>;

/// Where the matrices are not yet full ones of floats, `batch.a` is null. Strides count the stored elements.
template <class Element>
struct Job {
  SquareMatrices<Element> a;
  Batch<RealFor<Element>> batch;
};

/// Each sets `batch.failed`, and fills those results with NaN.
template <class Element>
void run_on_cpu(const Job<Element>& job, Execution how);
template <class Element>
void run_on_device(Accelerator& accelerator, const Job<Element>& job);

FailedMatrices failures_in(std::span<const std::uint8_t> failed);

/// `element` is the `type_name` of the stored matrices.
device::Source elimination_source(std::string_view element, std::size_t group_size);

}  // namespace argand::solvers

// Batches of products on a device. Any array may be on the host.
#pragma once

#include <span>

#include "device/accelerator.hpp"
#include "device/source.hpp"

namespace argand::device {

void multiply_polynomials(Accelerator& accelerator, std::span<const u64> a, std::span<const u64> b,
                          std::span<u64> out, std::size_t batch);

Source polynomial_product_source(std::size_t group_size);

}  // namespace argand::device

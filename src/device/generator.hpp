// Writes the source of device kernels. Only the catalogue's names and numbers go into it, and never a user's
// text.
#pragma once

#include <string>
#include <vector>

#include "core/accelerator.hpp"

namespace argand::device {

struct Source {
  std::string text;
  std::size_t group_size;
  bool uses_doubles;
};

/// The sums and extremes that reductions are made of.
enum class Channel { re, im, power, magnitude, clipped, non_finite, best };
std::vector<Channel> channels_of(const Kernel& kernel);

/// One kernel for a program's pass. A group of one work-item means the layout for a CPU. Its parameters are:
///
///  - the length, as a u32;
///  - each input array, and then each array result;
///  - for each step, the parts of each scalar that is no constant and is new, a scaling or clip levels, and a
///  variance's origin;
///  - with reductions, an array for the groups' partial results, and an i32 that is 0 if nothing is to be
///  stored.
Source pass_source(const Program& program, std::size_t group_size, const std::string& definitions = "");

/// A plain call, as a program of one step. Its nodes are the step's operands, in order.
Program program_of(const Kernel& kernel);

enum class FieldOperation { multiply, accumulate, count_outside };
const Kernel& field_kernel(FieldOperation operation, int bits);
std::string field_definitions(const FieldShape& field);

struct ProductVariant {
  ElementType sample;
  bool is_split;
  bool correlates;
};
inline constexpr std::size_t kProductGroupSize = 256;
inline constexpr std::size_t kSmallTile = 8;
inline constexpr std::size_t kLargeTile = 64;
Source tiles_source(const ProductVariant& variant, std::size_t tile, bool tensor_cores);
Source cpu_tiles_source(const ProductVariant& variant, std::size_t tile);
Source gather_source(const ProductVariant& variant, std::size_t group_size);

}  // namespace argand::device

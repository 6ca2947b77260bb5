#pragma once

#include "kernels/reed_solomon/table.hpp"

namespace argand::reference {

inline void transpose_bytes(std::size_t rows, std::size_t columns, const u8* from, std::size_t from_stride,
                            u8* to, std::size_t to_stride) {
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) to[c * to_stride + r] = from[r * from_stride + c];
  }
}

}  // namespace argand::reference

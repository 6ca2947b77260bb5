#include <bit>

#include "cpu/dispatch.hpp"
#include "kernels/axes/table.hpp"
#include "kernels/correlator/table.hpp"

namespace argand {

void copy_strided(std::size_t element_bytes, const void* from, std::size_t row_stride,
                  std::size_t column_stride, std::size_t rows, std::size_t columns, void* to,
                  std::size_t to_stride) {
  const auto grid = [=](const void* data, std::size_t down, std::size_t across) {
    return axes::Grid{static_cast<std::byte*>(const_cast<void*>(data)),
                      static_cast<std::ptrdiff_t>(down * element_bytes),
                      static_cast<std::ptrdiff_t>(across * element_bytes)};
  };
  cpu::active_table<AxesTable>().copy[std::countr_zero(element_bytes)](grid(from, row_stride, column_stride),
                                                                       grid(to, to_stride, 1), rows, columns);
}

}  // namespace argand

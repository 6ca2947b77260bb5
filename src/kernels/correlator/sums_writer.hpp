// Puts a correlation's sums in the caller's array, in its form and type.
#pragma once

#include <algorithm>
#include <variant>

#include "argand/correlate.hpp"

namespace argand::cpu {

struct SumsTarget {
  std::variant<cf32*, cf64*, cs64*> data;
  MatrixForm form;
  bool adds = false;  ///< Only to sums of the correlator's own type.
};

template <class Sum>
class SumsWriter {
 public:
  SumsWriter(const SumsTarget& target, std::size_t rows, std::size_t columns, bool is_triangle)
      : target_(target),
        columns_(columns),
        is_triangle_(is_triangle),
        size_(is_triangle ? matrix_size(rows, target.form) : rows * columns) {}

  /// The elements of one channel.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// As `OuterSums::out_stride`.
  [[nodiscard]] std::size_t row_stride() const { return target_.form == MatrixForm::full ? columns_ : 0; }
  /// Null unless the sums can be made where they are wanted.
  [[nodiscard]] Sum* in_place() const {
    return std::holds_alternative<Sum*>(target_.data) ? std::get<Sum*>(target_.data) : nullptr;
  }

  /// Completes rows that were summed in place.
  void finish(std::size_t channel, std::size_t first_row, std::size_t rows) const {
    mirror(in_place() + channel * size_, first_row, rows);
  }

  /// Takes those rows from a packed triangle, or from a dense rectangle.
  void write(std::size_t channel, std::size_t first_row, std::size_t rows, const Sum* sums) const {
    std::visit([&](auto* data) { write_to(data + channel * size_, first_row, rows, sums); }, target_.data);
  }

 private:
  template <class Element>
  static Element converted(Sum sum) {
    if constexpr (std::is_same_v<Sum, Element>) {
      return sum;
    } else if constexpr (std::is_same_v<Sum, cs64>) {
      using T = typename Element::value_type;
      return {static_cast<T>(sum.re), static_cast<T>(sum.im)};
    } else {
      return Element(sum);
    }
  }
  static cs64 conjugate(cs64 x) { return {x.re, -x.im}; }
  static auto conjugate(auto x) { return std::conj(x); }

  template <class Element>
  void write_to(Element* matrix, std::size_t first_row, std::size_t rows, const Sum* sums) const {
    if constexpr (std::is_same_v<Sum, cs64> || !std::is_same_v<Element, cs64>) {
      for (std::size_t i = first_row; i < rows; ++i) {
        const std::size_t first = is_triangle_ ? i * (i + 1) / 2 : i * columns_;
        std::transform(sums + first, sums + first + (is_triangle_ ? i + 1 : columns_),
                       matrix + (row_stride() != 0 ? i * columns_ : first), converted<Element>);
      }
      mirror(matrix, first_row, rows);
    }
  }

  /// Writes the columns above the diagonal that match those rows below it.
  template <class Element>
  void mirror(Element* matrix, std::size_t first_row, std::size_t rows) const {
    constexpr std::size_t kBlock = 8;
    const std::size_t n = columns_;
    for (std::size_t first = first_row; is_triangle_ && row_stride() != 0 && first < rows; first += kBlock) {
      const std::size_t end = std::min(first + kBlock, rows);
      for (std::size_t j = 0; j + 1 < end; ++j) {
        for (std::size_t i = std::max(first, j + 1); i < end; ++i)
          matrix[j * n + i] = conjugate(matrix[i * n + j]);
      }
    }
  }

  SumsTarget target_;
  std::size_t columns_;
  bool is_triangle_;
  std::size_t size_;
};

}  // namespace argand::cpu

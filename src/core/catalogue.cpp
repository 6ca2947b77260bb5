#include "core/catalogue.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/rows.hpp"

namespace argand {
namespace {

using enum ElementType::Number;
using enum Operand::Role;

template <class T>
constexpr ElementType kType{};
// clang-format off
template <> constexpr ElementType kType<f32>{"f32", floating, 32, 1};
template <> constexpr ElementType kType<f64>{"f64", floating, 64, 1};
template <> constexpr ElementType kType<cf32>{"cf32", floating, 32, 2};
template <> constexpr ElementType kType<cf64>{"cf64", floating, 64, 2};
template <> constexpr ElementType kType<cs4>{"cs4", signed_integer, 4, 2};
template <> constexpr ElementType kType<cu4>{"cu4", unsigned_integer, 4, 2};
template <> constexpr ElementType kType<cs8>{"cs8", signed_integer, 8, 2};
template <> constexpr ElementType kType<cu8>{"cu8", unsigned_integer, 8, 2};
template <> constexpr ElementType kType<cs16>{"cs16", signed_integer, 16, 2};
template <> constexpr ElementType kType<cs32>{"cs32", signed_integer, 32, 2};
template <> constexpr ElementType kType<std::int8_t>{"i8", signed_integer, 8, 1};
template <> constexpr ElementType kType<std::int16_t>{"i16", signed_integer, 16, 1};
template <> constexpr ElementType kType<std::int32_t>{"i32", signed_integer, 32, 1};
template <> constexpr ElementType kType<std::int64_t>{"i64", signed_integer, 64, 1};
template <> constexpr ElementType kType<u8>{"u8", unsigned_integer, 8, 1};
template <> constexpr ElementType kType<u16>{"u16", unsigned_integer, 16, 1};
template <> constexpr ElementType kType<u32>{"u32", unsigned_integer, 32, 1};
template <> constexpr ElementType kType<u64>{"u64", unsigned_integer, 64, 1};
template <> constexpr ElementType kType<u128>{"u128", unsigned_integer, 64, 2};
template <> constexpr ElementType kType<Scaling>{"Scaling", floating, 64, 2};
template <> constexpr ElementType kType<ClipLevels>{"ClipLevels", floating, 64, 2};
template <> constexpr ElementType kType<PowerStats>{"PowerStats"};
template <> constexpr ElementType kType<SignalStats>{"SignalStats"};
// clang-format on

template <class Scalar>
constexpr Operand kOperand{{}, scalar, kType<Scalar>};
template <>
constexpr Operand kOperand<Scaling>{{}, scaling, kType<Scaling>};
template <>
constexpr Operand kOperand<ClipLevels>{{}, clip_levels, kType<ClipLevels>};
template <class T>
constexpr Operand kOperand<std::span<T>>{
    {}, std::is_const_v<T> ? input : output, kType<std::remove_const_t<T>>};
template <class T>
constexpr Operand kOperand<SplitSpan<T>>{
    {}, std::is_const_v<T> ? input : output, kType<std::complex<Part<T>>>, true};

template <class Signature>
constexpr std::array<Operand, 0> kOperands{};
template <class... Parameters>
constexpr std::array kOperands<void(Parameters...)>{kOperand<std::remove_cvref_t<Parameters>>...};

constexpr Bound exact() { return {Bound::Kind::exact}; }
constexpr Bound of_result(int epsilons) { return {Bound::Kind::of_result, epsilons}; }
constexpr Bound of_terms(int epsilons) { return {Bound::Kind::of_terms, epsilons}; }
constexpr Bound of_sum() { return {Bound::Kind::of_sum}; }

struct Row {
  std::string_view name;
  std::string_view formula;
  Form form;
  Bound bound;
  Domain domain;
  std::span<const Operand> operands;
  std::string_view names;
  ElementType result;
};

constexpr Row kRows[] = {
#define ARGAND_KERNEL(id, name, Form, parameters, arguments, formula, bound, domain) \
  {#name,          formula,                                                          \
   Form::kForm,    bound,                                                            \
   Domain::domain, kOperands<void parameters>,                                       \
   #arguments,     kType<Form::Result>},
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL
};

std::vector<Kernel> describe_rows() {
  std::vector<Kernel> kernels;
  for (const Row& row : kRows) {
    std::vector<Operand> operands(row.operands.begin(), row.operands.end());
    const auto names = argument_names(row.names);
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i].name = names[i];
    kernels.push_back(
        {kernels.size(), row.name, row.formula, row.form, row.bound, row.domain, operands, row.result});
  }
  return kernels;
}

}  // namespace

std::string Kernel::signature() const {
  std::string inputs;
  std::string outputs(result.name);
  for (const Operand& operand : operands) {
    if (operand.role == scaling || operand.role == clip_levels) continue;
    std::string& list = operand.role == output ? outputs : inputs;
    list += (list.empty() ? "" : ", ") + operand.type_name();
  }
  return std::string(name) + "(" + inputs + ") -> " + outputs;
}

std::size_t Kernel::output_index() const {
  const auto found =
      std::find_if(operands.begin(), operands.end(), [](auto& operand) { return operand.role == output; });
  return static_cast<std::size_t>(found - operands.begin());
}

bool Kernel::can_be_output(std::size_t operand) const {
  const Operand& candidate = operands.at(operand);
  const Operand& out = operands.at(output_index());
  return candidate.role == input && candidate.type.name == out.type.name && candidate.split == out.split;
}

std::span<const Kernel> catalogue() {
  static const std::vector<Kernel> kernels = describe_rows();
  return kernels;
}

std::vector<std::string_view> argument_names(std::string_view list) {
  constexpr std::string_view kSeparators = "(, )";
  std::vector<std::string_view> names;
  for (auto start = list.find_first_not_of(kSeparators); start != std::string_view::npos;) {
    const auto end = list.find_first_of(kSeparators, start);
    names.push_back(list.substr(start, end - start));
    start = list.find_first_not_of(kSeparators, end);
  }
  return names;
}

}  // namespace argand

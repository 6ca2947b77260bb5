#include "core/catalogue.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/rows.hpp"

namespace argand {
namespace {

using enum ElementType::Number;
using Role = Operand::Role;

template <class T>
constexpr ElementType describe_type() {
  using P = Part<T>;
  if constexpr (std::is_arithmetic_v<P>) {
    const auto number = std::is_floating_point_v<P> ? floating
                        : std::is_signed_v<P>       ? signed_integer
                                                    : unsigned_integer;
    return {type_name<T>,          number, 8 * sizeof(P), std::is_same_v<P, T> ? 1 : 2, default_scaling<T>,
            default_clip_levels<T>};
  } else {
    return {type_name<T>};
  }
}

template <class T>
constexpr ElementType kType = describe_type<T>();
// clang-format off
template <> constexpr ElementType kType<void>{};
template <> constexpr ElementType kType<cs4>{type_name<cs4>, signed_integer, 4, 2, default_scaling<cs4>};
template <> constexpr ElementType kType<cu4>{type_name<cu4>, unsigned_integer, 4, 2, default_scaling<cu4>};
template <> constexpr ElementType kType<u128>{type_name<u128>, unsigned_integer, 64, 2};
template <> constexpr ElementType kType<Scaling>{"Scaling", floating, 64, 2};
template <> constexpr ElementType kType<ClipLevels>{"ClipLevels", floating, 64, 2};
// clang-format on

constexpr ElementType kTypes[] = {
    kType<f32>,  kType<f64>, kType<cf32>, kType<cf64>, kType<cu8>,  kType<cs8>,        kType<cs16>,
    kType<cs32>, kType<cs4>, kType<cu4>,  kType<i8>,   kType<i16>,  kType<i32>,        kType<std::int64_t>,
    kType<u8>,   kType<u16>, kType<u32>,  kType<u64>,  kType<u128>, kType<PowerStats>, kType<SignalStats>};

template <class Scalar>
constexpr Operand kOperand{{}, Role::scalar, kType<Scalar>};
template <>
constexpr Operand kOperand<Scaling>{{}, Role::scaling, kType<Scaling>};
template <>
constexpr Operand kOperand<ClipLevels>{{}, Role::clip_levels, kType<ClipLevels>};
template <class T>
constexpr Operand kOperand<std::span<T>>{
    {}, std::is_const_v<T> ? Role::input : Role::output, kType<std::remove_const_t<T>>};
template <class T>
constexpr Operand kOperand<SplitSpan<T>>{
    {}, std::is_const_v<T> ? Role::input : Role::output, kType<std::complex<Part<T>>>, true};

template <class Signature>
constexpr std::array<Operand, 0> kOperands{};
template <class... Parameters>
constexpr std::array kOperands<void(Parameters...)>{kOperand<std::remove_cvref_t<Parameters>>...};

constexpr Bound exact() { return {Bound::Kind::exact}; }
constexpr Bound of_result(int epsilons) { return {Bound::Kind::of_result, epsilons}; }
constexpr Bound of_terms(int epsilons) { return {Bound::Kind::of_terms, epsilons}; }
constexpr Bound ulps(int count) { return {Bound::Kind::ulps, count}; }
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

const ElementType* find_type(std::string_view name) {
  const auto* found =
      std::find_if(std::begin(kTypes), std::end(kTypes), [&](auto& type) { return type.name == name; });
  return found == std::end(kTypes) ? nullptr : found;
}

ElementType ElementType::part() const { return part_bits == 32 ? kType<f32> : kType<f64>; }

std::string Kernel::signature() const {
  std::string inputs;
  std::string outputs(result.name);
  for (const Operand& operand : operands) {
    if (operand.role == Role::scaling || operand.role == Role::clip_levels) continue;
    std::string& list = operand.role == Role::output ? outputs : inputs;
    list += (list.empty() ? "" : ", ") + operand.type_name();
  }
  return std::string(name) + "(" + inputs + ") -> " + outputs;
}

std::size_t Kernel::output_index() const {
  const auto found = std::find_if(operands.begin(), operands.end(),
                                  [](auto& operand) { return operand.role == Role::output; });
  return static_cast<std::size_t>(found - operands.begin());
}

bool Kernel::can_be_output(std::size_t operand) const {
  const Operand& candidate = operands.at(operand);
  const Operand& out = operands.at(output_index());
  return candidate.role == Role::input && candidate.type == out.type && candidate.split == out.split;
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

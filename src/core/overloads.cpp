#include "core/overloads.hpp"

#include <algorithm>

namespace argand {
namespace {

using enum Operand::Role;

constexpr int kRepeated = 1;
constexpr int kConverted = 8;
constexpr int kImpossible = 1000;

bool is_called(const Kernel& kernel, std::string_view function) {
  const bool split =
      std::any_of(kernel.operands.begin(), kernel.operands.end(), [](auto& operand) { return operand.split; });
  if (split && !kernel.name.ends_with("interleave")) return false;
  if (kernel.name != "convert")
    return kernel.name == function || (function == "complex" && kernel.name == "interleave");
  const std::string_view target = kernel.operands[1].type.name;
  return function == target || (function == "convert" && !kernel.operands[0].type.is_floating());
}

int cost_of(const Offered& argument, const ElementType& type, Operand::Role role) {
  if (argument.is_array && role == scalar) return kImpossible;
  const int repeating = !argument.is_array && role == input ? kRepeated : 0;
  const bool wants_complex = type.is_floating() && type.parts == 2;
  if (argument.literal) {
    if (!to_cell(*argument.literal, type) || (argument.is_complex_literal && !wants_complex))
      return kImpossible;
    return repeating + (wants_complex && !argument.is_complex_literal ? 2 * kRepeated : 0);
  }
  if (argument.type == type) return repeating;
  const bool integer_samples = argument.type.name.starts_with('c') && !argument.type.is_floating();
  const bool converts = integer_samples ? type.name == "cf32" : wants_complex && argument.type == type.part();
  return converts ? repeating + (argument.is_array ? kConverted : 2 * kRepeated) : kImpossible;
}

int cost_of(const Kernel& kernel, std::span<const Offered> arguments) {
  int cost = 0;
  std::size_t used = 0;
  for (const Operand& operand : kernel.operands) {
    const bool is_option = operand.role == scaling || operand.role == clip_levels;
    if (operand.role == output || (is_option && used == arguments.size())) continue;
    for (int half = 0; half < (operand.split || is_option ? 2 : 1); ++half) {
      if (used == arguments.size() || (is_option && !arguments[used].literal)) return kImpossible;
      cost += cost_of(arguments[used++], operand.split || is_option ? operand.type.part() : operand.type,
                      operand.role);
    }
  }
  return used == arguments.size() ? cost : kImpossible;
}

std::string listed(const std::vector<std::string>& items, const char* separator) {
  std::string text;
  for (const std::string& item : items) text += (text.empty() ? "" : separator) + item;
  return text;
}

std::string parameters_of(const Kernel& kernel) {
  std::vector<std::string> types;
  std::string options;
  for (const Operand& operand : kernel.operands) {
    if (operand.role == scaling) options += "[, zero, full scale]";
    if (operand.role == clip_levels) options += "[, low, high]";
    if (operand.role == scalar) types.push_back("scalar " + std::string(operand.type.name));
    if (operand.role == input)
      types.insert(types.end(), operand.split ? 2 : 1,
                   std::string((operand.split ? operand.type.part() : operand.type).name));
  }
  return "(" + listed(types, ", ") + options + ")";
}

}  // namespace

std::optional<Match> find_match(std::string_view function, std::span<const Offered> arguments) {
  const std::string_view with_scalar = function == "multiply" ? "scale" : function == "add" ? "offset" : "";
  const bool commutes = (!with_scalar.empty() || function == "dot") && arguments.size() == 2;
  std::optional<Match> best;
  int least = kImpossible;
  const auto consider = [&](const Kernel& kernel, std::span<const Offered> ordered, bool swapped) {
    const int cost = cost_of(kernel, ordered);
    if (cost < least) best = Match{&kernel, swapped, cost >= kConverted};
    least = std::min(least, cost);
  };
  for (const Kernel& kernel : catalogue()) {
    if (!is_called(kernel, function) && !is_called(kernel, with_scalar)) continue;
    consider(kernel, arguments, false);
    if (commutes) consider(kernel, std::array{arguments[1], arguments[0]}, true);
  }
  return best;
}

std::string explain_mismatch(std::string_view function, std::span<const Offered> arguments) {
  const std::string name = "`" + std::string(function) + "`";
  std::vector<std::string> expected;
  for (const Kernel& kernel : catalogue()) {
    if (is_called(kernel, function)) expected.push_back(parameters_of(kernel));
  }
  if (expected.empty())
    return "there is no function " + name +
           "; expected a map or a reduction from `argand kernels`, or a type to convert to";
  std::vector<std::string> given;
  bool has_width[2] = {};
  for (const Offered& argument : arguments.first(std::min<std::size_t>(arguments.size(), 8))) {
    given.emplace_back(argument.literal ? argument.is_complex_literal ? "complex number" : "number"
                                        : argument.type.name);
    if (!argument.literal && argument.type.is_floating() && argument.type.parts > 0)
      has_width[argument.type.part_bits / 64] = true;
  }
  std::string advice;
  if (has_width[1]) advice = ". f32(), f64(), cf32() and cf64() change precision";
  if (function == "bit_xor" && (has_width[0] || has_width[1])) advice = ". A power is written **";
  return name + " can't take (" + listed(given, ", ") + "); expected " + listed(expected, " or ") + advice;
}

}  // namespace argand

// `argand kernels`, and the reference page, which comes from the same descriptors.
#include <algorithm>
#include <set>

#include "argand/errors.hpp"
#include "commands.hpp"
#include "io/format.hpp"
#include "json.hpp"

namespace argand::cli {
namespace {

constexpr std::string_view kReferenceIntroduction = R"(# Kernels

<!-- Written by `argand kernels --markdown`. -->

Every function is in namespace `argand`, and takes an optional `Execution` after the arguments shown. An array is a
`std::span`, or a `SplitSpan` where the type says "split". In the error bounds, eps is 2^-23 for float and 2^-52 for
double. [The library guide](library.md) has the types, the rules that all kernels keep, and examples.
)";

std::string formula_of(const Kernel& kernel) {
  std::vector<std::string_view> outputs;
  for (const Operand& operand : kernel.operands) {
    if (operand.role == Operand::Role::output) outputs.push_back(operand.name);
  }
  return fmt::format("{}{}{}", fmt::join(outputs, "[i], "), outputs.empty() ? "" : "[i] = ", kernel.formula);
}

std::string call_of(const Kernel& kernel) {
  std::vector<std::string_view> names;
  names.reserve(kernel.operands.size());
  for (const Operand& operand : kernel.operands) names.push_back(operand.name);
  return fmt::format("{}({})", kernel.name, fmt::join(names, ", "));
}

std::string types_of(const Kernel& kernel) { return kernel.signature().substr(kernel.name.size()); }

std::string bound_of(const Kernel& kernel) {
  const auto size = [&](std::size_t k) {
    return fmt::format("|{}{}|", kernel.operands[k].name, kernel.operands[k].is_array() ? "[i]" : "");
  };
  switch (kernel.bound.kind) {
    case Bound::Kind::exact: return "exact, or correctly rounded";
    case Bound::Kind::of_result: return fmt::format("{} eps * |out[i]|", kernel.bound.epsilons);
    case Bound::Kind::ulps: return fmt::format("{} ULP", kernel.bound.epsilons);
    case Bound::Kind::of_sum: return "1e-6 (1e-14 in double) of the sum of the terms' magnitudes";
    case Bound::Kind::of_terms: break;
  }
  if (kernel.output_index() == 1) return fmt::format("{} eps * {}", kernel.bound.epsilons, size(0));
  if (kernel.output_index() == 2)
    return fmt::format("{} eps * {} * {}", kernel.bound.epsilons, size(0), size(1));
  return fmt::format("{} eps * ({} * {} + {})", kernel.bound.epsilons, size(0), size(1), size(2));
}

std::string aliasing_of(const Kernel& kernel) {
  if (kernel.form != Form::map) return "nothing is written";
  std::vector<std::string_view> names;
  for (std::size_t k = 0; k < kernel.operands.size(); ++k) {
    if (kernel.can_be_output(k)) names.push_back(kernel.operands[k].name);
  }
  return names.empty() ? "out is a separate array"
                       : fmt::format("an output may be {}", fmt::join(names, " or "));
}

/// Neighbours in the catalogue that differ only in their types.
std::vector<std::vector<const Kernel*>> group_overloads(const std::vector<const Kernel*>& selected) {
  const auto key = [](const Kernel* kernel) {
    return call_of(*kernel) + formula_of(*kernel) + bound_of(*kernel) + aliasing_of(*kernel);
  };
  std::vector<std::vector<const Kernel*>> groups;
  for (const Kernel* kernel : selected) {
    if (groups.empty() || key(groups.back().front()) != key(kernel)) groups.emplace_back();
    groups.back().push_back(kernel);
  }
  return groups;
}

void print_group(const std::vector<const Kernel*>& group, Listing listing) {
  const Kernel& kernel = *group.front();
  std::vector<std::string> types(group.size());
  std::transform(group.begin(), group.end(), types.begin(),
                 [](const Kernel* overload) { return types_of(*overload); });
  if (listing == Listing::markdown) {
    fmt::print("\n## `{}`\n\n    {}\n\n- Types: `{}`\n- Error: `{}`\n- Aliasing: {}\n", call_of(kernel),
               formula_of(kernel), fmt::join(types, "`, `"), bound_of(kernel), aliasing_of(kernel));
  } else {
    fmt::print("{:<34}{}\n    {}\n", call_of(kernel), formula_of(kernel), fmt::join(types, "\n    "));
  }
}

}  // namespace

Selection select_kernels(const std::vector<std::string>& words) {
  std::set<std::string> unmatched(words.begin(), words.end());
  const auto is_wanted = [&](std::string_view signature) {
    bool wanted = words.empty();
    for (const std::string& word : words) {
      if (io::lower_case(signature).find(io::lower_case(word)) == std::string::npos) continue;
      wanted = true;
      unmatched.erase(word);
    }
    return wanted;
  };
  Selection selection;
  for (const Kernel& kernel : catalogue()) {
    if (is_wanted(kernel.signature())) selection.regular.push_back(&kernel);
  }
  for (const auto& kernel : conformance::irregular_kernels()) {
    if (is_wanted(kernel.name)) selection.irregular.push_back(&kernel);
  }
  if (!unmatched.empty())
    throw ArgumentError(
        fmt::format("no kernel matches \"{0}\"; `argand kernels` lists them all, and `argand kernels --volk "
                    "{0}` searches VOLK's names",
                    *unmatched.begin()));
  return selection;
}

int kernels(const std::vector<std::string>& words, Listing listing) {
  std::vector<std::string> own_words = words;
  if (std::erase_if(own_words, looks_like_volk) > 0) {
    std::vector<std::string> volk_words;
    std::copy_if(words.begin(), words.end(), std::back_inserter(volk_words), looks_like_volk);
    volk_kernels(volk_words, listing);
    if (own_words.empty()) return 0;
  }
  const Selection selection = select_kernels(own_words);
  if (listing == Listing::markdown) fmt::print("{}", kReferenceIntroduction);
  if (listing == Listing::json) {
    for (const Kernel* kernel : selection.regular) {
      print_json({{"name", kernel->name},
                  {"signature", kernel->signature()},
                  {"call", call_of(*kernel)},
                  {"formula", formula_of(*kernel)},
                  {"error", bound_of(*kernel)},
                  {"aliasing", aliasing_of(*kernel)}});
    }
  } else {
    for (const auto& group : group_overloads(selection.regular)) print_group(group, listing);
  }
  for (const auto* kernel : selection.irregular) {
    if (listing == Listing::json) print_json({{"name", kernel->name}, {"formula", kernel->formula}});
    if (listing == Listing::text) fmt::print("{:<33} {}\n", kernel->name, kernel->formula);
    if (listing == Listing::markdown)
      fmt::print("\n## `{0}`\n\n    {1}\n\nSee [{2}]({2}).\n", kernel->name, kernel->formula, kernel->page);
  }
  return 0;
}

}  // namespace argand::cli

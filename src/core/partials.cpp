#include "core/partials.hpp"

#include <new>

#include "core/rows.hpp"

namespace argand {
namespace {

template <class Form>
void finish_as([[maybe_unused]] const Partial& total, [[maybe_unused]] const void* scaling,
               [[maybe_unused]] void* result) {
  using Sums = typename Form::Partial;
  if constexpr (std::is_same_v<Sums, PowerSums>) {
    new (result) auto(Form::finish(std::get<Sums>(total), nullptr, *static_cast<const Scaling*>(scaling)));
  } else if constexpr (!std::is_void_v<Sums>) {
    new (result) auto(Form::finish(total.index() == 0 ? Sums{} : std::get<Sums>(total)));
  }
}

constexpr void (*kFinishers[])(const Partial&, const void*, void*) = {
#define ARGAND_KERNEL(id, name, Form, ...) finish_as<Form>,
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL
};

}  // namespace

void merge(Partial& total, const Partial& later) {
  const auto merge_into = [&]<class Sums>(const Sums& sums) {
    if constexpr (!std::is_same_v<Sums, std::monostate>)
      total.index() == 0 ? void(total = sums) : std::get<Sums>(total).merge(sums);
  };
  std::visit(merge_into, later);
}

void finish(const Kernel& kernel, const Partial& total, const void* scaling, void* result) {
  kFinishers[kernel.index](total, scaling, result);
}

}  // namespace argand

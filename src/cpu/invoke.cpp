#include "cpu/invoke.hpp"

#include <new>
#include <utility>

#include "core/accelerator.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"

namespace argand::cpu {
namespace {

template <class Form, auto kEntry, class Signature>
struct Invoker;
template <class Form, auto kEntry, class... Parameters>
struct Invoker<Form, kEntry, void(Parameters...)> {
  template <std::size_t... i>
  static auto apply(auto function, const Argument* arguments, std::index_sequence<i...> /*positions*/) {
    return function(raw(unpack<std::remove_cvref_t<Parameters>>(arguments[i], 0))...);
  }

  static void whole(const Table& table, Execution how, std::size_t n, const Argument* arguments,
                    [[maybe_unused]] void* result) {
    const auto run = [&](auto... operands) { return execute<Form>(table.*kEntry, how, n, operands...); };
    if constexpr (std::is_same_v<Form, Map>) {
      apply(run, arguments, std::index_sequence_for<Parameters...>{});
    } else {
      new (result) auto(apply(run, arguments, std::index_sequence_for<Parameters...>{}));
    }
  }

  static void block(const Table& table, std::size_t n, const Argument* arguments,
                    [[maybe_unused]] Partial* total) {
    const auto run = [&](auto... operands) { return (table.*kEntry)(n, operands...); };
    if constexpr (std::is_same_v<Form, Map>) {
      apply(run, arguments, std::index_sequence_for<Parameters...>{});
    } else {
      const auto sums = apply(run, arguments, std::index_sequence_for<Parameters...>{});
      auto* const earlier = std::get_if<typename Form::Partial>(total);
      earlier != nullptr ? earlier->merge(sums) : void(*total = sums);
    }
  }
};

struct Calls {
  void (*whole)(const Table&, Execution, std::size_t, const Argument*, void*);
  BlockCall block;
};

constexpr Calls kCalls[] = {
#define ARGAND_KERNEL(id, name, Form, parameters, ...) \
  {Invoker<Form, &Table::id, void parameters>::whole, Invoker<Form, &Table::id, void parameters>::block},
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL
};

}  // namespace

void invoke(const Kernel& kernel, const Table& table, Execution how, std::size_t n, const Argument* arguments,
            void* result) {
  kCalls[kernel.index].whole(table, how, n, arguments, result);
}

void invoke_anywhere(const Kernel& kernel, Execution how, std::size_t n, const Argument* arguments,
                     void* result) {
  std::array<const void*, 2 * kMostOperands> addresses{};
  for (std::size_t k = 0; k < kernel.operands.size(); ++k) {
    addresses.at(2 * k) = arguments[k].data;
    addresses.at(2 * k + 1) = arguments[k].imaginary;
  }
  Accelerator* const accelerator = accelerator_for(how, addresses);
  if (accelerator == nullptr) return invoke(kernel, active_table(), how, n, arguments, result);
  finish(kernel, accelerator->call(kernel, n, arguments),
         kernel.operands.size() > 1 ? arguments[1].data : nullptr, result);
}

BlockCall block_call(const Kernel& kernel) { return kCalls[kernel.index].block; }

}  // namespace argand::cpu

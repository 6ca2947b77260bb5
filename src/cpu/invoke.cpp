#include "cpu/invoke.hpp"

#include <new>
#include <utility>

#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"

namespace argand::cpu {
namespace {

template <class Form, class Signature>
struct Invoker;
template <class Form, class... Parameters>
struct Invoker<Form, void(Parameters...)> {
  template <auto kEntry>
  static void invoke(const Table& table, Execution how, std::size_t n, const Argument* arguments,
                     [[maybe_unused]] void* result) {
    const auto run = [&]<std::size_t... i>(std::index_sequence<i...> /*positions*/) {
      return execute<Form>(table.*kEntry, how, n,
                           raw(unpack<std::remove_cvref_t<Parameters>>(arguments[i], n))...);
    };
    if constexpr (std::is_same_v<Form, Map>) {
      run(std::index_sequence_for<Parameters...>{});
    } else {
      new (result) auto(run(std::index_sequence_for<Parameters...>{}));
    }
  }
};

constexpr void (*kInvokers[])(const Table&, Execution, std::size_t, const Argument*, void*) = {
#define ARGAND_KERNEL(id, name, Form, parameters, ...) Invoker<Form, void parameters>::invoke<&Table::id>,
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL
};

}  // namespace

void invoke(const Kernel& kernel, Target target, Execution how, std::size_t n, const Argument* arguments,
            void* result) {
  kInvokers[kernel.index](table_for(target), how, n, arguments, result);
}

}  // namespace argand::cpu

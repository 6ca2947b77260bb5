// The public function of every row: check the arguments, then run the active target's entry.
#include "argand/argand.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"

namespace argand {
namespace {

template <class Form, Domain domain, auto kEntry, class... Arguments>
[[gnu::always_inline]] inline auto call(const CallNames& names, Execution how, const Arguments&... arguments) {
  const std::size_t n = check_call<Form::kForm, domain>(names, arguments...);
  return cpu::execute<Form>(cpu::active_table().*kEntry, how, n, raw(arguments)...);
}

}  // namespace
}  // namespace argand

// The qualified name makes a row that has no declaration in a public header a compile error.
#define ARGAND_KERNEL(id, name, Form, parameters, arguments, formula, bound, domain)   \
  auto argand::name(ARGAND_LIST parameters, Execution how)->Form::Result {             \
    static constexpr CallNames kNames{#name, #arguments};                              \
    return call<Form, Domain::domain, &Table::id>(kNames, how, ARGAND_LIST arguments); \
  }
#include "core/catalogue/all.def"

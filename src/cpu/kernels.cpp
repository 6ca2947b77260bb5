// The public function of every row: check the arguments, then run the active target's entry.
#include "argand/argand.hpp"
#include "core/checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"
#include "cpu/invoke.hpp"

namespace argand {
namespace {

template <class Form, Domain domain, auto kEntry, std::size_t kIndex, class... Arguments>
[[gnu::always_inline]] inline typename Form::Result call(const CallNames& names, Execution how,
                                                         const Arguments&... arguments) {
  const std::size_t n = check_call<Form::kForm, domain>(names, arguments...);
  std::intptr_t addresses = 0;
  for_each_array(
      [&](ArrayId /*id*/, auto array) { addresses |= reinterpret_cast<std::intptr_t>(array.data()); },
      arguments...);
  if (__builtin_expect(how.threads == 1 && how.device == nullptr && addresses >= 0, 1))
    return cpu::execute<Form>(cpu::active_table().*kEntry, {}, n, raw(arguments)...);
  return cpu::invoke_anywhere<typename Form::Result>(kIndex, how, n, cpu::erased(arguments)...);
}

template <class Call>
consteval bool takes_terms(std::string_view kernel, Call /*call*/) {
  return kernel == "convert" || std::is_invocable_v<Call, Term>;
}

}  // namespace
}  // namespace argand

// The qualified name makes a row that has no declaration in a public header a compile error.
#define ARGAND_KERNEL(id, name, Form, parameters, arguments, formula, bound, domain)                        \
  auto argand::name(ARGAND_LIST parameters, Execution how)->Form::Result {                                  \
    static_assert(takes_terms(#name, [](auto term) -> decltype(argand::name(term)) { return term; }),       \
                  "its header lacks ARGAND_ON_TERMS");                                                      \
    static constexpr CallNames kNames{#name, #arguments};                                                   \
    return call<Form, Domain::domain, &Table::id, ARGAND_INDEX_OF(id)>(kNames, how, ARGAND_LIST arguments); \
  }
#include "core/catalogue/all.def"

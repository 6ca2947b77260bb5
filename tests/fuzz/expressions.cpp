// Any text must either be refused with an ExpressionError or run.
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "argand/expression.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace argand;
  constexpr std::size_t kLength = 259;
  static const std::vector<Term> variables{input<cf32>("x"), input<float>("r"),         input<cf64>("z"),
                                           input<cu8>("s"),  input<std::uint32_t>("w"), parameter<float>("g")};
  static const std::vector<cf64> memory(kLength, {0.5, 3});
  const auto array = [](const char* name, const char* type) {
    return Binding(name, type, memory.data(), kLength);
  };
  const Binding bindings[] = {array("x", "cf32"), array("r", "f32"), array("z", "cf64"),
                              array("s", "cu8"),  array("w", "u32"), {"g", 2}};
  try {
    const Expression expression({reinterpret_cast<const char*>(data), size}, variables);
    std::vector<std::vector<cf64>> room;
    std::vector<Destination> outputs;
    for (const auto& result : expression.results()) {
      if (result.is_array) outputs.emplace_back(result.type, room.emplace_back(kLength).data(), kLength);
    }
    if (expression.run_with(bindings, outputs).size() + outputs.size() != expression.results().size())
      std::abort();
  } catch (const ExpressionError& error) {
    if (error.position() > size && error.position() != std::string::npos) std::abort();
  } catch (const ArgumentError& error) {
    // A clamp's limits are known only when it runs.
    if (!std::string_view(error.what()).starts_with("argand::clamp")) std::abort();
  }
  return 0;
}

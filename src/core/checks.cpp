#include "core/checks.hpp"

#include <string>

#include "argand/errors.hpp"

namespace argand {
namespace {

std::string prefix(const CallNames& call) { return std::string("argand::") + call.kernel + ": "; }

std::string quoted(const CallNames& call, ArrayId array) {
  const std::string name(argument_names(call.arguments).at(static_cast<std::size_t>(array.argument)));
  if (array.half == ArrayId::Half::whole) return "`" + name + "`";
  return "`" + name + (array.half == ArrayId::Half::re ? ".re`" : ".im`");
}

}  // namespace

void throw_unequal_lengths(const CallNames& call, ArrayId array, std::size_t length, std::size_t expected) {
  const ArrayId first{0, array.argument == 0 ? ArrayId::Half::re : ArrayId::Half::whole};
  throw SizeError(prefix(call) + quoted(call, array) + " has " + std::to_string(length) + " elements, but " +
                  quoted(call, first) + " has " + std::to_string(expected));
}

void throw_empty(const CallNames& call) { throw SizeError(prefix(call) + quoted(call, {0}) + " is empty"); }

void throw_overlap(const CallNames& call, ArrayId output, ArrayId other) {
  throw OverlapError(prefix(call) + quoted(call, output) + " overlaps " + quoted(call, other) +
                     "; an output must be a separate array, or exactly an input of the same type");
}

void throw_cpu_only(const char* function) {
  throw DeviceError(std::string("argand::") + function +
                    " is CPU-only: it takes no device, and no DeviceArray");
}

void throw_bad_value(const CallNames& call, const char* requirement) {
  throw ArgumentError(prefix(call) + requirement);
}

}  // namespace argand

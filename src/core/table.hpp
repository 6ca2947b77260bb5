// The dispatch table: one function pointer for each kernel. There is one table for each target.
#pragma once

#include <cstddef>

#include "core/bit_entries.hpp"
#include "core/product_entries.hpp"
#include "core/rows.hpp"
#include "core/stream_entries.hpp"

namespace argand {

template <class Form, class Signature>
struct EntryFor;
template <class Form, class... Parameters>
struct EntryFor<Form, void(Parameters...)> {
  using Type = typename Form::Partial (*)(std::size_t n, Raw<Parameters>...);
};

/// Entries check nothing. A catalogue reduction takes from 1 to kRunLength elements.
struct Table {
#define ARGAND_KERNEL(id, name, Form, parameters, ...) EntryFor<Form, void parameters>::Type id;
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL

  BitEntries bits;
  ProductEntries products;
  StreamEntries streams;
};

/// Where a row's kernel is in `catalogue()`.
#define ARGAND_INDEX_OF(id) static_cast<std::size_t>(::argand::KernelId::id)
enum class KernelId {
#define ARGAND_KERNEL(id, ...) id,
#include "core/catalogue/all.def"
#undef ARGAND_KERNEL
};

}  // namespace argand

#include "kernels/fields/reference.hpp"

namespace argand {

constinit const FieldsTable FieldsTable::kScalar{
    {reference::field_entries<u8>(), reference::field_entries<u16>(), reference::field_entries<u32>(),
     reference::field_entries<u64>(), reference::field_entries<u128>()},
    reference::sum_rows};

}  // namespace argand

#include "kernels/erasure/device.hpp"

#include <map>

#include "device/stream.hpp"
#include "erasure_source.hpp"

namespace argand::device {
namespace {

constexpr std::size_t kRowsInLaunch = 4;
/// What one source costs an item, in complex multiply-adds.
constexpr std::size_t kWorkInSource = 32;

/// The weights of each code that has run, by its counts of data and parity shards.
struct StoredWeights {
  std::map<std::pair<std::size_t, std::size_t>, std::shared_ptr<void>> by_counts;
};

Place weights_on(Context& context, std::span<const u8> weights, std::size_t sources) {
  std::shared_ptr<void>& memory = context.cache<StoredWeights>().by_counts[{sources, weights.size() / sources}];
  if (!memory) {
    const std::shared_ptr<void> made(context.pool.allocate_anew(weights.size()),
                                     [&context](void* handle) { context.driver->release(handle); });
    context.upload(weights.data(), {made.get(), 0}, weights.size());
    memory = made;
  }
  return {memory.get(), 0};
}

/// The same columns of several shards, wherever the shards lie.
class Columns {
 public:
  Columns(Context& context, std::span<const u8> shards, std::size_t bytes, std::size_t slot)
      : count(shards.size() / bytes),
        context_(context),
        bytes_(bytes),
        slot_(slot),
        resident_(context.resident(shards.data(), shards.size(), 1)) {}

  [[nodiscard]] bool is_on_host() const { return !resident_; }
  [[nodiscard]] bool suits_words() const { return is_on_host() || resident_->offset % sizeof(u32) == 0; }
  [[nodiscard]] std::size_t stride(Piece columns) const { return resident_ ? bytes_ : columns.count; }
  [[nodiscard]] Place place(std::size_t piece, Piece columns, std::size_t shard) const {
    if (resident_) return {resident_->handle, resident_->offset + shard * bytes_ + columns.first};
    return {context_.scratch(slot_ + piece % 2, count * columns.count).handle, shard * columns.count};
  }

  const std::size_t count;

 private:
  Context& context_;
  std::size_t bytes_;
  std::size_t slot_;
  std::optional<Place> resident_;
};

}  // namespace

Source shard_parity_source(std::size_t word_bytes, std::size_t group_size) {
  return stream_source(define("ROWS", kRowsInLaunch) + define("Word", word_bytes == 1 ? "u8" : "u32"), 1,
                       group_size, source::shard_parity);
}

void encode_shards(Accelerator& accelerator, std::span<const u8> weights, std::span<const u8> data,
                   std::span<u8> parity, std::size_t bytes) {
  accelerator.with_context([&](Context& context) {
    const Columns sources(context, data, bytes, slot::kInput), rows(context, parity, bytes, slot::kOutput);
    const Place stored_weights = weights_on(context, weights, sources.count);
    const bool touches_host = sources.is_on_host() || rows.is_on_host();
    const std::size_t word = bytes % sizeof(u32) == 0 && sources.suits_words() && rows.suits_words() ? 4 : 1;
    std::size_t most_items =
        std::min<std::size_t>(context.most_multiply_adds / kWorkInSource / sources.count, 1 << 30);
    if (touches_host)
      most_items =
          std::min(most_items, context.settings.staging_bytes / word / std::max(sources.count, rows.count));
    const Pieces pieces{bytes, std::max<std::size_t>(most_items, 1) * word};
    const Compiled kernel = context.compiled("ErasureCode in words of " + std::to_string(word),
                                             [&] { return shard_parity_source(word, context.group_size); });

    const auto upload = [&](std::size_t piece) {
      const Piece columns = pieces[piece];
      for (std::size_t i = 0; sources.is_on_host() && i < sources.count; ++i)
        context.upload(&data[i * bytes + columns.first], sources.place(piece, columns, i), columns.count);
    };
    const auto launch = [&](std::size_t piece) {
      const Piece columns = pieces[piece];
      for (std::size_t row = 0; row < rows.count; row += kRowsInLaunch) {
        Parameters parameters;
        parameters.add(static_cast<u32>(columns.count / word));
        parameters.add(Place{stored_weights.handle, row});
        parameters.add(static_cast<u32>(rows.count), static_cast<u32>(sources.count),
                       static_cast<u32>(std::min(kRowsInLaunch, rows.count - row)));
        parameters.add(sources.place(piece, columns, 0));
        parameters.add(u64{sources.stride(columns) / word});
        parameters.add(rows.place(piece, columns, row));
        parameters.add(u64{rows.stride(columns) / word});
        context.launch(kernel, parameters, columns.count / word);
      }
    };
    const auto download = [&](std::size_t piece) {
      const Piece columns = pieces[piece];
      for (std::size_t i = 0; rows.is_on_host() && i < rows.count; ++i)
        context.download(rows.place(piece, columns, i), &parity[i * bytes + columns.first], columns.count);
    };
    context.pipeline(pieces.size(), touches_host, {upload, launch, download});
  });
}

}  // namespace argand::device

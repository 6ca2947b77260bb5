#include "kernels/long_polynomials/device.hpp"

#include "device/stream.hpp"
#include "long_polynomials_source.hpp"
#include "polynomials_source.hpp"

namespace argand::device {
namespace {

constexpr std::size_t kWordsInRun = 4;
/// What a product of two words costs, in complex multiply-adds.
constexpr std::size_t kWorkInWordProduct = 32;

/// One factor of each product.
class Factors {
 public:
  Factors(Context& context, std::span<const u64> words, std::size_t batch, std::size_t slot)
      : length(words.size() / batch),
        context_(context),
        words_(words),
        slot_(slot),
        resident_(words.empty() ? Place{} : context.resident(words.data(), words.size_bytes(), sizeof(u64))) {}

  [[nodiscard]] bool is_on_host() const { return !resident_; }
  void upload(std::size_t piece, Piece rows) const {
    if (is_on_host()) context_.upload(&words_[rows.first * length], place(piece, rows), rows.count * bytes());
  }
  [[nodiscard]] Place place(std::size_t piece, Piece rows) const {
    if (resident_) return {resident_->handle, resident_->offset + rows.first * bytes()};
    return context_.scratch(slot_ + piece % 2, rows.count * bytes());
  }

  const std::size_t length;

 private:
  [[nodiscard]] std::size_t bytes() const { return length * sizeof(u64); }

  Context& context_;
  std::span<const u64> words_;
  std::size_t slot_;
  std::optional<Place> resident_;
};

}  // namespace

Source polynomial_product_source(std::size_t group_size) {
  return stream_source(define("RUN", kWordsInRun), 1, group_size,
                       std::string(source::polynomials).append(source::polynomial_product));
}

void multiply_polynomials(Accelerator& accelerator, std::span<const u64> a, std::span<const u64> b,
                          std::span<u64> out, std::size_t batch) {
  if (out.empty()) return;
  accelerator.with_context([&](Context& context) {
    const Factors x(context, a, batch, slot::kInput), y(context, b, batch, slot::kSecondInput);
    const std::size_t words = x.length + y.length;
    StagedOutput products(context, out.data(), batch, words * sizeof(u64), sizeof(u64));
    const bool touches_host = x.is_on_host() || y.is_on_host() || products.is_on_host();
    const std::size_t staged_rows =
        std::max<std::size_t>(context.settings.staging_bytes / sizeof(u64) / words, 1);
    const Pieces pieces{batch, touches_host ? staged_rows : batch};
    const std::size_t work_in_item = (std::min(x.length, y.length) + 1) * kWordsInRun * kWorkInWordProduct;
    const std::size_t most_items =
        std::clamp<std::size_t>(context.most_multiply_adds / work_in_item, 1, 1 << 30);
    const Compiled kernel =
        context.compiled("polynomial_multiply", [&] { return polynomial_product_source(context.group_size); });

    const auto upload = [&](std::size_t piece) {
      x.upload(piece, pieces[piece]);
      y.upload(piece, pieces[piece]);
    };
    const auto launch = [&](std::size_t piece) {
      const Piece rows = pieces[piece];
      const Place place = products.place(piece, rows);
      const Pieces launches{rows.count * ((words - 1) / kWordsInRun + 1), most_items};
      for (std::size_t i = 0; i < launches.size(); ++i) {
        Parameters parameters;
        parameters.add(u64{launches[i].first}, static_cast<u32>(launches[i].count));
        for (const Factors* factors : {&x, &y}) {
          parameters.add(factors->place(piece, rows));
          parameters.add(u64{factors->length});
        }
        parameters.add(place);
        context.launch(kernel, parameters, launches[i].count);
      }
    };
    context.pipeline(pieces.size(), touches_host,
                     {upload, launch, [&](std::size_t piece) { products.download(piece); }});
  });
}

}  // namespace argand::device

#include <array>

#include "device/pieces.hpp"
#include "device/stream.hpp"
#include "kernels/solvers/job.hpp"
#include "solvers_source.hpp"

namespace argand::solvers {
namespace {

/// These take the slots of a transform, since none runs meanwhile. The flags need a pair.
constexpr std::size_t kWorkSlot = device::slot::kBluestein, kFlagsSlot = device::slot::kStages;

/// An operand whose matrices go to the device piece by piece, unless they are there.
class StagedMatrices {
 public:
  /// A `stride` of 0 stands for one matrix that serves all.
  template <class Element>
  StagedMatrices(device::Context& context, const Element* data, std::size_t count, std::size_t each,
                 std::size_t stride, std::size_t slot)
      : context_(context),
        data_(reinterpret_cast<const std::byte*>(data)),
        matrix_bytes_(each * sizeof(Element)),
        stride_bytes_(stride * sizeof(Element)),
        slot_(slot),
        resident_(data == nullptr ? device::Place{}
                                  : context.resident(data, bytes_of(count), sizeof(Element))) {}

  [[nodiscard]] bool is_on_host() const { return !resident_; }

  void upload(std::size_t piece, device::Piece matrices) {
    device::Place& place = places_[piece % 2];
    if (resident_) {
      place = {resident_->handle, resident_->offset + matrices.first * stride_bytes_};
      return;
    }
    place = context_.scratch(slot_ + piece % 2, bytes_of(matrices.count));
    context_.upload(data_ + matrices.first * stride_bytes_, place, bytes_of(matrices.count));
  }
  [[nodiscard]] device::Place operator[](std::size_t piece) const { return places_[piece % 2]; }

 private:
  [[nodiscard]] std::size_t bytes_of(std::size_t count) const {
    return (count - 1) * stride_bytes_ + matrix_bytes_;
  }

  device::Context& context_;
  const std::byte* data_;
  std::size_t matrix_bytes_;
  std::size_t stride_bytes_;
  std::size_t slot_;
  std::optional<device::Place> resident_;
  std::array<device::Place, 2> places_{};
};

template <class Element>
void launch_pieces(device::Context& context, const Job<Element>& job) {
  using namespace device;
  using Complex = std::complex<RealFor<Element>>;
  constexpr std::string_view kElement = std::is_same_v<Element, cs64>   ? "cs64"
                                        : std::is_same_v<Element, cf64> ? "cf64"
                                                                        : "cf32";
  const auto& batch = job.batch;
  const std::size_t n = batch.rows;
  const std::size_t results = n * batch.columns;
  const Compiled kernel = context.compiled("elimination#" + std::string(kElement),
                                           [&] { return elimination_source(kElement, context.group_size); });
  const std::size_t most =
      std::min(context.settings.staging_bytes / (std::max(n * n, results) * sizeof(Complex)),
               context.most_multiply_adds / (n * (n * n + results)));
  const Pieces pieces{batch.count, std::clamp<std::size_t>(most, 1, batch.count)};

  StagedMatrices a(context, job.a.data.data(), batch.count, matrix_size(n, job.a.form), batch.a_stride,
                   slot::kInput);
  StagedMatrices b(context, batch.b, batch.count, results, batch.b_stride, slot::kSecondInput);
  StagedOutput out(context, batch.out, batch.count * results, sizeof(Complex));
  const std::size_t in_work = kernel.group_size > 1 ? pieces.most : kernel.groups;
  const Place work = context.scratch(kWorkSlot, in_work * n * n * sizeof(Complex));
  const std::array<Place, 2> flags{context.scratch(kFlagsSlot, pieces.most),
                                   context.scratch(kFlagsSlot + 1, pieces.most)};

  const auto upload = [&](std::size_t piece) {
    a.upload(piece, pieces[piece]);
    b.upload(piece, pieces[piece]);
  };
  const auto launch = [&](std::size_t piece) {
    const auto [first, count] = pieces[piece];
    Parameters parameters;
    parameters.add(static_cast<u32>(count), static_cast<u32>(n), static_cast<u32>(batch.columns));
    parameters.add(u32{batch.is_hermitian}, u32{job.a.form != MatrixForm::full},
                   u32{batch.operation == Operation::cholesky});
    parameters.add(a[piece]);
    parameters.add(u64{batch.a_stride});
    parameters.add(b[piece]);
    parameters.add(u64{batch.b_stride});
    parameters.add(out.place(piece, {first * results, count * results}));
    parameters.add(work);
    parameters.add(flags[piece % 2]);
    context.launch(kernel, parameters, count);
  };
  const auto download = [&](std::size_t piece) {
    out.download(piece);
    context.download(flags[piece % 2], batch.failed + pieces[piece].first, pieces[piece].count);
  };
  context.pipeline(pieces.size(), a.is_on_host() || b.is_on_host() || out.is_on_host(),
                   {upload, launch, download, true});
}

}  // namespace

device::Source elimination_source(std::string_view element, std::size_t group_size) {
  using device::define;
  const bool is_single = element == "cf32";
  const std::string definitions = define("Stored", element) + define("Complex", is_single ? "cf32" : "cf64") +
                                  define("Real", is_single ? "f32" : "f64") +
                                  define("LEAST_PIVOT", is_single ? "0x1p-21f" : "0x1p-50") +
                                  define("LEAST_NORMAL", is_single ? "0x1p-126f" : "0x1p-1022");
  device::Source source = device::stream_source(definitions, 2, group_size, device::source::elimination);
  source.uses_doubles = !is_single;
  return source;
}

template <class Element>
void run_on_device(Accelerator& accelerator, const Job<Element>& job) {
  accelerator.with_context([&](device::Context& context) { launch_pieces(context, job); });
}

template void run_on_device(Accelerator&, const Job<cf32>&);
template void run_on_device(Accelerator&, const Job<cf64>&);
template void run_on_device(Accelerator&, const Job<cs64>&);

}  // namespace argand::solvers

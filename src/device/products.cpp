// Cuts a correlation or a batch of matrix products into pieces that fit the device, and launches their kernels.
#include <algorithm>

#include "core/checks.hpp"
#include "device/context.hpp"

namespace argand::device {
namespace {

std::size_t pieces_in(std::size_t count, std::size_t piece) { return count == 0 ? 1 : (count - 1) / piece + 1; }

/// A box of a grid's samples.
struct Box {
  std::size_t first_item, items, first_time, times, first_input, inputs;
};

/// A box as a kernel sees it.
struct Placed {
  Place re;
  Place im;
  u64 item_stride, time_stride, input_stride;
};

class ProductRun {
 public:
  ProductRun(Context& context, const ProductJob& job)
      : context_(context),
        job_(job),
        variant_{job.sample, job.left.samples.imaginary != nullptr, job.correlation.has_value()},
        stride_bytes_(job.sample.bytes() / (variant_.is_split ? 2 : 1)),
        out_bytes_(job.correlation ? sizeof(cf64) : sizeof(cf32)),
        stages_inputs_(!is_device_address(job.left.samples.data) ||
                       !is_device_address(job.right.samples.data) ||
                       (variant_.is_split && !is_device_address(job.left.samples.imaginary))),
        tile_(std::min(job.rows, job.columns) <= 3 * kSmallTile ? kSmallTile : kLargeTile) {
    const std::size_t budget = context.settings.staging_bytes;
    rows_ =
        job.correlation ? job.rows : std::clamp<std::size_t>(budget / sizeof(cf64) / job.columns, 1, job.rows);
    items_ = rows_ < job.rows
                 ? 1
                 : std::clamp<std::size_t>(budget / sizeof(cf64) / (rows_ * job.columns), 1, job.items);
    times_ = std::max<std::size_t>(job.times, 1);
    if (stages_inputs_) {
      // Whole items where they lie one after the other, and otherwise enough times to be worth a launch.
      const std::size_t time_bytes = (job.correlation ? rows_ : rows_ + job.columns) * job.sample.bytes();
      const std::size_t wanted_times = job.left.item_stride >= job.left.time_stride || !job.correlation
                                           ? times_
                                           : std::min<std::size_t>(times_, 256);
      items_ = std::clamp<std::size_t>(budget / time_bytes / wanted_times, 1, items_);
      times_ = std::clamp<std::size_t>(budget / time_bytes / items_, 1, times_);
    }
    const std::size_t down = pieces_in(rows_, tile_);
    const std::size_t tiles =
        items_ * (job.correlation ? down * (down + 1) / 2 : down * pieces_in(job.columns, tile_));
    const bool is_direct = !job.correlation && times_ >= job.times &&
                           (job.times <= 32 || (tile_ == kSmallTile && job.times <= 2048));
    slices_ = is_direct ? 0
                        : std::clamp<std::size_t>(context.groups / tiles, 1,
                                                  pieces_in(times_, tile_ == kSmallTile ? 2048 : 256));
  }

  void run() {
    const bool tensor_cores =
        context_.settings.tensor_cores && job_.sample.part_bits <= 8 && tile_ == kLargeTile;
    const std::string key = std::string(job_.sample.name) + (variant_.is_split ? " split" : "") +
                            (variant_.correlates ? " correlation" : " product");
    if (slices_ > 0)
      tiles_ = context_.compiled(key + std::to_string(tile_), [&] {
        return context_.settings.gpu_layout ? tiles_source(variant_, tile_, tensor_cores)
                                            : cpu_tiles_source(variant_, tile_);
      });
    gather_ = context_.compiled(key, [&] { return gather_source(variant_, context_.group_size); });
    const std::size_t pieces =
        pieces_in(job_.items, items_) * pieces_in(job_.rows, rows_) * pieces_in(job_.times, times_);
    context_.pipeline(pieces, stages_inputs_ || !is_device_address(job_.out),
                      {[&](std::size_t piece) { upload(piece); }, [&](std::size_t piece) { launch(piece); },
                       [&](std::size_t piece) { download(piece); }});
  }

 private:
  // Scratch slots. All but the first come in pairs, for even and odd pieces.
  static constexpr std::size_t kPartials = 0, kLeft = 2, kLeftImaginary = 4, kRight = 6, kOut = 8;

  /// The left grid's part in a piece. Time varies fastest.
  [[nodiscard]] Box box_of(std::size_t piece) const {
    const std::size_t time = piece % pieces_in(job_.times, times_) * times_;
    piece /= pieces_in(job_.times, times_);
    const std::size_t row = piece % pieces_in(job_.rows, rows_) * rows_;
    const std::size_t item = piece / pieces_in(job_.rows, rows_) * items_;
    return {item, std::min(items_, job_.items - item), time, std::min(times_, job_.times - time),
            row,  std::min(rows_, job_.rows - row)};
  }
  [[nodiscard]] bool ends_a_sum(const Box& box) const { return box.first_time + box.times == job_.times; }

  /// Gives the box as it lies if it is on the device or dense enough, and otherwise a compact copy.
  Placed place(const Strided& grid, Box box, std::size_t slot) {
    if (grid.item_stride == 0) box.items = 1;
    Placed placed{context_.scratch(slot, 0), context_.scratch(slot, 0), grid.item_stride, grid.time_stride,
                  grid.input_stride};
    if (box.times == 0) return placed;
    const std::size_t first = box.first_item * grid.item_stride + box.first_time * grid.time_stride +
                              box.first_input * grid.input_stride;
    const std::size_t extent = (box.items - 1) * grid.item_stride + (box.times - 1) * grid.time_stride +
                               (box.inputs - 1) * grid.input_stride + 1;
    const bool compacts = extent > 2 * box.items * box.times * box.inputs &&
                          !is_device_address(grid.samples.data) && !is_device_address(grid.samples.imaginary);
    const auto place_half = [&](const void* data, std::size_t half_slot) {
      std::span bytes(static_cast<const std::byte*>(data) + first * stride_bytes_, extent * stride_bytes_);
      if (const auto resident = context_.resident(bytes.data(), bytes.size(), stride_bytes_)) return *resident;
      if (compacts) bytes = compact(bytes.data(), grid, box, placed);
      const Place room = context_.scratch(half_slot, bytes.size());
      context_.driver->upload(bytes.data(), room, bytes.size());
      return room;
    };
    placed.im = placed.re = place_half(grid.samples.data, slot);
    if (variant_.is_split) placed.im = place_half(grid.samples.imaginary, slot + kLeftImaginary - kLeft);
    return placed;
  }

  /// Copies runs along whichever of time and input is closer together.
  std::span<const std::byte> compact(const std::byte* from, const Strided& grid, const Box& box,
                                     Placed& placed) {
    const bool along_time = grid.time_stride < grid.input_stride;
    const auto [runs, run_stride] =
        along_time ? std::pair(box.inputs, grid.input_stride) : std::pair(box.times, grid.time_stride);
    const auto [length, stride] =
        along_time ? std::pair(box.times, grid.time_stride) : std::pair(box.inputs, grid.input_stride);
    const std::size_t at_once = stride == 1 ? length : 1;
    compacted_.resize(box.items * runs * length * stride_bytes_);
    std::byte* to = compacted_.data();
    for (std::size_t run = 0; run < box.items * runs; ++run) {
      const std::byte* const start =
          from + (run / runs * grid.item_stride + run % runs * run_stride) * stride_bytes_;
      for (std::size_t k = 0; k < length; k += at_once)
        to = std::copy_n(start + k * stride * stride_bytes_, at_once * stride_bytes_, to);
    }
    placed.item_stride = grid.item_stride == 0 ? 0 : runs * length;
    placed.time_stride = along_time ? 1 : length;
    placed.input_stride = along_time ? length : 1;
    return compacted_;
  }

  [[nodiscard]] std::span<std::byte> out_of(const Box& box) const {
    const std::size_t in_item =
        job_.correlation ? matrix_size(job_.rows, *job_.correlation) : job_.rows * job_.columns;
    const std::size_t count = job_.correlation ? box.items * in_item : box.items * box.inputs * job_.columns;
    return {static_cast<std::byte*>(job_.out) +
                (box.first_item * in_item + box.first_input * job_.columns) * out_bytes_,
            count * out_bytes_};
  }

  Place place_of_out(std::size_t piece) {
    const std::span<std::byte> out = out_of(box_of(piece));
    const auto resident = context_.resident(out.data(), out.size(), out_bytes_);
    return resident ? *resident : context_.scratch(kOut + piece % 2, out.size());
  }

  void upload(std::size_t piece) {
    const Box box = box_of(piece);
    left_ = place(job_.left, box, kLeft + piece % 2);
    right_ = job_.correlation
                 ? left_
                 : place(job_.right, {box.first_item, box.items, box.first_time, box.times, 0, job_.columns},
                         kRight + piece % 2);
    if (ends_a_sum(box) && job_.blend.beta != cf32(0) && !is_device_address(job_.out))
      context_.driver->upload(out_of(box).data(), place_of_out(piece), out_of(box).size());
  }

  void launch(std::size_t piece) {
    const Box box = box_of(piece);
    const std::size_t sums =
        job_.correlation ? matrix_size(job_.rows, MatrixForm::lower_triangle) : rows_ * job_.columns;
    Parameters shared;
    for (const auto& [placed, grid] : {std::pair(left_, job_.left), std::pair(right_, job_.right)}) {
      shared.add(placed.re);
      shared.add(placed.im);
      shared.add(placed.item_stride, placed.time_stride, placed.input_stride, i32{grid.conjugate ? -1 : 1});
    }
    shared.add(box.items, box.times, box.inputs, job_.columns, slices_);
    shared.add(context_.scratch(kPartials, slices_ * items_ * sums * sizeof(cf64)));
    if (slices_ > 0) {
      Parameters parameters = shared;
      parameters.add(i32{box.first_time > 0});
      context_.launch(tiles_, parameters);
    }
    if (!ends_a_sum(box)) return;
    const auto [alpha, beta] = job_.blend;
    shared.add(place_of_out(piece));
    shared.add(i32{job_.correlation != MatrixForm::lower_triangle}, alpha.real(), alpha.imag(), beta.real(),
               beta.imag());
    context_.launch(gather_, shared);
  }

  void download(std::size_t piece) {
    const Box box = box_of(piece);
    if (ends_a_sum(box) && !is_device_address(job_.out))
      context_.driver->download(place_of_out(piece), out_of(box).data(), out_of(box).size());
  }

  Context& context_;
  const ProductJob& job_;
  ProductVariant variant_;
  std::size_t stride_bytes_;
  std::size_t out_bytes_;
  bool stages_inputs_;
  std::size_t tile_;
  std::size_t items_, rows_, times_;  ///< In one piece.
  std::size_t slices_;
  Compiled tiles_{}, gather_{};
  Placed left_{}, right_{};
  std::vector<std::byte> compacted_;
};

}  // namespace

void sum_products(Context& context, const ProductJob& job) { ProductRun(context, job).run(); }

}  // namespace argand::device

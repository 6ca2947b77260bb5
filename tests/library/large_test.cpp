// Long sums, and lengths past 2^32.
#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "support.hpp"

namespace argand {
namespace {

constexpr std::size_t kPast32Bits = (std::size_t{1} << 32) + 1000;

/// A huge array in little memory: one piece repeats, except for the last, which is separate.
template <class T>
class Repeating {
 public:
  Repeating(std::size_t n, T value) : bytes_((n * sizeof(T) / kPiece + 1) * kPiece) {
    auto* start = static_cast<std::byte*>(
        mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    const int file = memfd_create("repeating", 0);
    bool mapped = start != MAP_FAILED && ftruncate(file, 2 * kPiece) == 0;
    for (std::size_t offset = 0; mapped && offset < bytes_; offset += kPiece) {
      mapped = mmap(start + offset, kPiece, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                    offset + kPiece == bytes_ ? kPiece : 0) != MAP_FAILED;
    }
    close(file);
    if (!mapped) throw std::system_error(errno, std::generic_category());
    all = {reinterpret_cast<T*>(start), n};
    std::fill_n(all.begin(), kPiece / sizeof(T), value);
    std::fill_n(all.rbegin(), kPiece / sizeof(T), value);
  }
  Repeating(const Repeating&) = delete;
  ~Repeating() { munmap(all.data(), bytes_); }

  std::span<T> all;

 private:
  static constexpr std::size_t kPiece = 4 << 20;
  std::size_t bytes_;
};

TEST(Large, ConstantInputDoesNotDrift) {
  const Repeating<float> floats(1 << 27, 0.1F);
  EXPECT_NEAR(sum(floats.all), 13421773, 13);
  EXPECT_NEAR(dot(floats.all, floats.all), 1342177.3, 1.3);
  const Repeating<double> doubles(1 << 27, 0.1);
  EXPECT_NEAR(sum(doubles.all), 13421772.8, 1.3e-7);
  const Repeating<cf32> samples(1 << 27, {0.1F, 0.3F});
  EXPECT_NEAR(power_stats(samples.all).mean_power, 0.1, 1e-7);
  EXPECT_NEAR(mean_to_peak(samples.all), 1, 1e-6);
}

TEST(Large, ReductionPast32Bits) {
  const Repeating<cs8> x(kPast32Bits, {-128, 0});
  x.all[kPast32Bits - 3] = {-128, -128};
  const PowerStats stats = power_stats(x.all, {.threads = 2});
  EXPECT_EQ(stats.peak_index, kPast32Bits - 3);
  EXPECT_EQ(stats.mean_power, (kPast32Bits + 1.0) / kPast32Bits);
}

TEST(Large, MapPast32Bits) {
  const Repeating<std::uint16_t> x(kPast32Bits, 0x0102);
  const Repeating<std::uint16_t> out(kPast32Bits, 0);
  x.all.back() = 0x0304;
  byte_swap(x.all, out.all);
  EXPECT_EQ(out.all[kPast32Bits - 500], 0x0201);
  EXPECT_EQ(out.all.back(), 0x0403);
}

}  // namespace
}  // namespace argand

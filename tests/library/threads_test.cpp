#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "support.hpp"

namespace {
std::atomic<std::size_t> allocations = 0;
}

// A sanitizer brings its own allocator, which these would fight.
#ifndef ARGAND_SANITIZED
extern "C" void* __libc_malloc(std::size_t size);
extern "C" [[gnu::visibility("default")]] void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
#endif

namespace argand {
namespace {

std::ptrdiff_t running_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Threads, CallsAllocateNothing) {
  const std::size_t at_start = allocations;
  auto x = noise(1'000'000);
  const Expression peak("p = abs2(x * 2 + x); max(p) / mean(p)", {input<cf32>("x")});
  FirFilter<cf32> filter(std::vector<float>(200, 1), 3);
  const std::size_t before = allocations;
  if (before == at_start) GTEST_SKIP() << "allocations can't be counted under a sanitizer";
  multiply(x, x, x);
  peak.run({{"x", x}});
  filter.process(x, x);
  PowerAccumulator<cf32> accumulator;
  accumulator.add(x);
  EXPECT_GT(variance(x) + signal_stats(x).mean_to_peak + accumulator.result().mean_power, 0);
  EXPECT_EQ(allocations, before);
}

TEST(Threads, AreStartedOnlyOnRequest) {
  // OpenMP keeps workers for each thread that has asked, so a new one starts with none.
  std::thread([] {
    auto x = noise(1'000'000);
    const auto before = running_threads();
    conj(x, x);
    power_stats(x);
    sum(std::span(x).first(1000), {.threads = 16});
    EXPECT_LE(running_threads(), before);
    conj(x, x, {.threads = 15});
    EXPECT_GT(running_threads(), before);
  }).join();
}

TEST(Threads, DoNotChangeABit) {
  const auto x = noise(9'000'001);
  std::vector<cf32> once(x.size());
  std::vector<cf32> again(x.size());
  multiply(x, x, once);
  for (const unsigned threads : {0, 2, 3, 7}) {
    multiply(x, x, again, {threads});
    EXPECT_TRUE(again == once);
    EXPECT_EQ(dot_conj(x, once, {threads}), dot_conj(x, once));
    EXPECT_EQ(variance(x, {threads}), variance(x));
    EXPECT_EQ(power_stats(x, {.threads = threads}).mean_power, power_stats(x).mean_power);
    EXPECT_EQ(mean_to_peak(x, {.threads = threads}), mean_to_peak(x));
    EXPECT_EQ(signal_stats(x, {.threads = threads}).dc_offset, signal_stats(x).dc_offset);
  }
}

TEST(Threads, AForkedChildKeepsWorking) {
  const auto x = noise(1'000'000);
  const cf32 expected = sum(x, {.threads = 2});
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    _exit(sum(x, {.threads = 2}) == expected && sum(x, {.threads = 3}) == expected ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace argand

// Eight threads make the library's very first call at once. Under ThreadSanitizer, a race fails the run.
#include <argand/argand.hpp>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

int main() {
  constexpr int kThreads = 8;
  const std::vector<argand::cf32> x(100, {3, 4});
  std::latch start(kThreads);
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(kThreads);
    for (auto& thread : threads) {
      thread = std::jthread([&] {
        start.arrive_and_wait();
        if (argand::power_stats(x).mean_power == 25) ++right;
      });
    }
  }
  return right == kThreads ? 0 : 1;
}

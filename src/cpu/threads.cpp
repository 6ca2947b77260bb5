#include "cpu/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <thread>

namespace argand::cpu {
namespace {

/// OpenMP ends the process if it can't start a thread, so a wild request is cut down to this.
constexpr unsigned kMostThreads = 1024;

// After a fork, libgomp would wait for ever on the workers of the thread that forked. A new thread has none.
thread_local bool has_lost_its_workers = false;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { has_lost_its_workers = true; });

}  // namespace

unsigned thread_count(Execution how, std::size_t tasks) {
  const unsigned wanted = how.threads == 0 ? static_cast<unsigned>(omp_get_num_procs()) : how.threads;
  return static_cast<unsigned>(std::clamp<std::size_t>(tasks, 1, std::min(wanted, kMostThreads)));
}

void parallel_for(unsigned threads, std::size_t tasks, void (*run)(const void*, std::size_t),
                  const void* context) {
  const auto share_out = [=] {
#pragma omp parallel for schedule(static) num_threads(threads)
    for (std::size_t i = 0; i < tasks; ++i) run(context, i);
  };
  if (threads == 1) {
    for (std::size_t i = 0; i < tasks; ++i) run(context, i);
  } else if (has_lost_its_workers) {
    std::thread(share_out).join();
  } else {
    share_out();
  }
}

}  // namespace argand::cpu

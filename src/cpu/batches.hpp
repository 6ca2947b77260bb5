// Shares out a batch whose work may allocate, and so may throw.
#pragma once

#include <algorithm>
#include <exception>
#include <vector>

#include "cpu/threads.hpp"

namespace argand::cpu {

/// Calls `work(first, end)` once on each thread, of which no more than `worth_starting` run.
template <class Work>
void share_batch(Execution how, std::size_t batch, std::size_t worth_starting, const Work& work) {
  if (batch == 0) return;
  const unsigned threads = how.threads == 1 ? 1 : thread_count(how, std::min(batch, worth_starting));
  if (threads == 1) return work(std::size_t{0}, batch);
  std::vector<std::exception_ptr> failures(threads);
  parallel_for(threads, threads, [&](std::size_t thread) {
    try {
      work(batch * thread / threads, batch * (thread + 1) / threads);
    } catch (...) {
      failures[thread] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace argand::cpu

#include "argand/reed_solomon.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>

#include "core/array_checks.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/threads.hpp"
#include "cpu/workspace.hpp"
#include "kernels/reed_solomon/corrector.hpp"
#include "kernels/reed_solomon/lanes.hpp"

namespace argand {
namespace {

using reed_solomon::Corrector;
using reed_solomon::Lanes;
using reed_solomon::Plan;

/// Calls `work(first, end, memory)` once on each thread, for its share of the frames.
template <class Work>
void share_frames(const Plan& plan, std::size_t frames, std::size_t bytes_each, Execution how,
                  const Work& work) {
  constexpr std::size_t kLeastBlocksPerThread = 8;
  if (frames == 0) return;
  const std::size_t block = Lanes::most_frames(plan), blocks = (frames - 1) / block + 1;
  const unsigned threads = how.threads == 1 ? 1 : cpu::thread_count(how, blocks / kLeastBlocksPerThread);
  const cpu::Workspaces memory(threads, bytes_each);
  cpu::parallel_for(threads, threads, [&](std::size_t thread) {
    work(blocks * thread / threads * block, std::min(frames, blocks * (thread + 1) / threads * block),
         memory.of(thread));
  });
}

void check_symbols(const char* function, const char* argument, const Plan& plan, std::span<const u8> symbols) {
  const int degree = plan.field.degree();
  if (degree == 8 || std::accumulate(symbols.begin(), symbols.end(), u8{0}, std::bit_or{}) >> degree == 0)
    return;
  const auto outside =
      std::find_if(symbols.begin(), symbols.end(), [=](u8 symbol) { return symbol >> degree != 0; });
  throw_bad_argument(function, "`" + (argument + ("[" + std::to_string(outside - symbols.begin()))) + "]` is " +
                                   std::to_string(*outside) + ", which is outside GF(2^" +
                                   std::to_string(degree) + ")");
}

std::size_t count_erasures(const Plan& plan, const u8* erasures) {
  if (plan.interleave == 1)
    return plan.n - static_cast<std::size_t>(std::count(erasures, erasures + plan.n, 0));
  std::size_t count = 0;
  for (std::size_t position = 0; position < plan.n; ++position)
    count += erasures[position * plan.interleave] != 0;
  return count;
}

}  // namespace

ReedSolomon::ReedSolomon(std::size_t n, std::size_t k, unsigned field, unsigned first_root, unsigned root_step,
                         std::size_t interleave, Basis basis)
    : plan_(std::make_shared<Plan>(n, k, field, first_root, root_step, interleave, basis)) {}

ReedSolomon ReedSolomon::ccsds(std::size_t interleave, std::size_t errors, std::size_t shortening,
                               Basis basis) {
  if (errors != 8 && errors != 16) throw_bad_argument("ReedSolomon::ccsds", "`errors` must be 8 or 16");
  const std::size_t k = 255 - 2 * errors;
  if (shortening >= k)
    throw_bad_argument("ReedSolomon::ccsds",
                       "`shortening` must leave some of the " + std::to_string(k) + " data symbols");
  return {255 - shortening, k - shortening, 0x187, static_cast<unsigned>(128 - errors), 11, interleave, basis};
}

ReedSolomon ReedSolomon::dvb() { return {204, 188}; }

std::size_t ReedSolomon::n() const { return plan_->n; }
std::size_t ReedSolomon::k() const { return plan_->k; }
unsigned ReedSolomon::field() const { return plan_->field_polynomial; }
unsigned ReedSolomon::first_root() const { return plan_->first_root; }
unsigned ReedSolomon::root_step() const { return plan_->root_step; }
std::size_t ReedSolomon::interleave() const { return plan_->interleave; }
ReedSolomon::Basis ReedSolomon::basis() const { return plan_->basis; }

void ReedSolomon::encode(std::span<const u8> data, std::span<u8> words, Execution how) const {
  constexpr const char* kName = "ReedSolomon::encode";
  const Plan& plan = *plan_;
  const std::size_t data_bytes = plan.k * plan.interleave, frame_bytes = plan.n * plan.interleave;
  require_cpu(kName, how, data.data(), words.data());
  const std::size_t frames = exact_quotient(kName, "data", data.size(), data_bytes, "bytes of data in a frame");
  check_size(kName, "words", words.size(), frames * frame_bytes);
  check_apart(kName, "words", words, "data", data);
  check_symbols(kName, "data", plan, data);

  share_frames(plan, frames, Lanes::bytes_needed(plan), how,
               [&](std::size_t first, std::size_t end, std::byte* memory) {
                 for (std::size_t count = 0; first < end; first += count) {
                   count = std::min(Lanes::most_frames(plan), end - first);
                   for (std::size_t f = first; f < first + count; ++f)
                     std::memcpy(&words[f * frame_bytes], &data[f * data_bytes], data_bytes);
                   Lanes lanes(plan, count, memory);
                   lanes.sum(&data[first * data_bytes], plan.k, plan.parity_weights, Lanes::Sums::symbols);
                   lanes.write_parity(&words[first * frame_bytes]);
                 }
               });
}

std::size_t ReedSolomon::decode(std::span<const u8> words, std::span<u8> data,
                                std::span<std::int32_t> corrected, std::span<const u8> erasures,
                                Execution how) const {
  constexpr const char* kName = "ReedSolomon::decode";
  const Plan& plan = *plan_;
  const std::size_t data_bytes = plan.k * plan.interleave, frame_bytes = plan.n * plan.interleave;
  require_cpu(kName, how, words.data(), data.data(), corrected.data(), erasures.data());
  const std::size_t frames = exact_quotient(kName, "words", words.size(), frame_bytes, "bytes in a frame");
  check_size(kName, "data", data.size(), frames * data_bytes);
  check_size(kName, "corrected", corrected.size(), frames * plan.interleave);
  if (!erasures.empty()) check_size(kName, "erasures", erasures.size(), words.size());
  for (const auto& [name, input] : {std::pair("words", words), std::pair("erasures", erasures)}) {
    check_apart(kName, "data", data, name, input);
    check_apart(kName, "corrected", corrected, name, input);
  }
  check_apart(kName, "corrected", corrected, "data", data);
  check_symbols(kName, "words", plan, words);

  const auto decode_frames = [&](std::size_t first, std::size_t end, std::byte* memory) {
    Corrector& corrector = *new (memory) Corrector(plan);
    for (std::size_t count = 0; first < end; first += count) {
      count = std::min(Lanes::most_frames(plan), end - first);
      Lanes lanes(plan, count, memory + sizeof(Corrector));
      lanes.sum(&words[first * frame_bytes], plan.n, plan.syndrome_weights, Lanes::Sums::elements);
      const u8* const is_damaged = lanes.any_sum();
      for (std::size_t f = first; f < first + count; ++f) {
        std::memcpy(&data[f * data_bytes], &words[f * frame_bytes], data_bytes);
        for (std::size_t i = 0, lane = f - first; i < plan.interleave; ++i, lane += count) {
          const u8* const marks = erasures.empty() ? nullptr : &erasures[f * frame_bytes + i];
          const std::size_t erased = marks == nullptr ? 0 : count_erasures(plan, marks);
          std::int32_t& result = corrected[f * plan.interleave + i] = erased > plan.parity() ? -1 : 0;
          if (result == 0 && is_damaged[lane] != 0)
            corrector.add({&data[f * data_bytes + i], erased > 0 ? marks : nullptr, &result},
                          lanes.sums() + lane, lanes.stride());
        }
      }
    }
    corrector.finish();
  };
  share_frames(plan, frames, sizeof(Corrector) + Lanes::bytes_needed(plan), how, decode_frames);
  return static_cast<std::size_t>(std::count(corrected.begin(), corrected.end(), -1));
}

}  // namespace argand

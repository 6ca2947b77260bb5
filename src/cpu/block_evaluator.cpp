#include "cpu/block_evaluator.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "cpu/dispatch.hpp"
#include "cpu/execute.hpp"

namespace argand::cpu {
namespace {

constexpr std::size_t kBlock = 512;
constexpr std::size_t kLine = 64;
/// Shorter inputs may well be in a cache already.
constexpr std::size_t kLeastToPrefetch = 4 * kRunLength;

}  // namespace

BlockEvaluator::Home BlockEvaluator::take_scratch(std::size_t element_bytes) {
  const auto fits = std::find_if(spare_.begin(), spare_.end(),
                                 [&](const Home& home) { return home.element_bytes == element_bytes; });
  if (fits == spare_.end())
    return {Home::Kind::scratch, std::exchange(scratch_bytes_, scratch_bytes_ + kBlock * element_bytes),
            element_bytes};
  const Home home = *fits;
  spare_.erase(fits);
  return home;
}

BlockEvaluator::BlockEvaluator(const Program& program) {
  std::vector<Home> homes;
  homes.reserve(program.nodes.size());
  for (const Node& node : program.nodes)
    homes.push_back({node.kind == Node::Kind::input ? Home::Kind::input : Home::Kind::scalar, homes.size(),
                     node.type.bytes()});
  std::size_t outputs = 0;
  for (const NodeId id : program.results) {
    if (!program.nodes[id].is_array) continue;
    const Home output{Home::Kind::output, outputs++, homes[id].element_bytes};
    homes[id].kind == Home::Kind::scalar ? void(homes[id] = output) : copies_.push_back({homes[id], output});
  }

  std::vector<const Step*> last_use(homes.size());
  std::map<NodeId, Home> repeated;
  for (const Step& step : program.steps) {
    if (step.stage != Stage::pass) continue;
    step.for_each_operand([&](const Operand& operand, NodeId id) {
      last_use[id] = &step;
      if (!operand.is_array() || program.nodes[id].is_array || repeated.contains(id)) return;
      repeats_.push_back({homes[id], repeated[id] = take_scratch(homes[id].element_bytes)});
    });
  }
  std::copy_if(homes.begin(), homes.end(), std::back_inserter(inputs_),
               [](const Home& home) { return home.kind == Home::Kind::input; });

  std::size_t totals = 0;
  for (const Step& step : program.steps) {
    if (step.stage != Stage::pass) continue;
    calls_.push_back(
        {block_call(*step.kernel), arguments_, step.kernel->form == Form::map ? totals : totals++});
    const Operand* previous = nullptr;
    step.for_each_operand([&](const Operand& operand, NodeId id) {
      if (operand.role == Operand::Role::output && homes[id].kind == Home::Kind::scalar)
        homes[id] = take_scratch(homes[id].element_bytes);
      const bool second_half = std::exchange(previous, &operand) == &operand;
      uses_.push_back({operand.is_array() && !program.nodes[id].is_array ? repeated[id] : homes[id],
                       second_half ? arguments_ - 1 : arguments_++, second_half});
    });
    for (const NodeId id : step.operands) {
      if (homes[id].kind == Home::Kind::scratch &&
          std::exchange(last_use[id], last_use[id] == &step ? nullptr : last_use[id]) == &step)
        spare_.push_back(homes[id]);
    }
  }
}

/// One thread's scratch memory and arguments.
class BlockEvaluator::Frame {
 public:
  Frame(const BlockEvaluator& plan, const Pass& pass, std::pmr::memory_resource& memory)
      : plan_(plan),
        pass_(pass),
        table_(active_table()),
        scratch_(static_cast<std::byte*>(memory.allocate(plan.scratch_bytes_, kLine))),
        arguments_(plan.arguments_, &memory),
        moving_(&memory),
        saved_(&memory) {
    for (const Home& input : plan.inputs_) {
      // An output may be written before the last step has read the input that it replaces.
      if (std::count(pass.outputs.begin(), pass.outputs.end(), pass.nodes[input.index]) == 0) continue;
      saved_.push_back({input, static_cast<std::byte*>(memory.allocate(kBlock * input.element_bytes, kLine))});
    }
    moving_.reserve(plan.uses_.size());
    for (const Use& use : plan.uses_) {
      void*& pointer = use.imaginary ? arguments_[use.argument].imaginary : arguments_[use.argument].data;
      pointer = address_of(use.home, 0);
      if (use.home.kind == Home::Kind::output ||
          (use.home.kind == Home::Kind::input && pointer == pass.nodes[use.home.index]))
        moving_.emplace_back(&pointer, static_cast<std::byte*>(pointer), use.home.element_bytes);
    }
    for (const auto& [from, to] : plan.repeats_) {
      std::byte* const block = address_of(to, 0);
      const std::size_t bytes = std::min(pass.n, kBlock) * to.element_bytes;
      std::memcpy(block, address_of(from, 0), to.element_bytes);
      for (std::size_t filled = to.element_bytes; filled < bytes; filled *= 2)
        std::memcpy(block + filled, block, filled);
    }
  }

  /// Takes the run that starts at `first`.
  void run(std::size_t first, Partial* totals) {
    for (const std::size_t end = std::min(pass_.n, first + kRunLength); first < end; first += kBlock) {
      const std::size_t count = std::min(kBlock, end - first);
      for (const auto& [input, block] : saved_)
        std::memcpy(block, element(pass_.nodes, input, first), count * input.element_bytes);
      for (const Moving& moving : moving_) *moving.pointer = moving.start + first * moving.element_bytes;
      for (std::size_t k = 0; k < plan_.calls_.size(); ++k) {
        if (k > 0 && pass_.n >= kLeastToPrefetch && first + 2 * kBlock <= pass_.n) prefetch(first + kBlock, k);
        const Call& call = plan_.calls_[k];
        call.run(table_, count, &arguments_[call.first_argument], totals + call.total);
      }
      for (const auto& [from, to] : plan_.copies_)
        std::memcpy(address_of(to, first), address_of(from, first), count * to.element_bytes);
    }
  }

 private:
  struct Moving {
    Moving(void** at, std::byte* first, std::size_t bytes) : pointer(at), start(first), element_bytes(bytes) {}
    void** pointer;
    std::byte* start;
    std::size_t element_bytes;
  };
  struct Saved {
    Home input;
    std::byte* block;
  };

  static std::byte* element(std::span<void* const> arrays, const Home& home, std::size_t i) {
    return static_cast<std::byte*>(arrays[home.index]) + i * home.element_bytes;
  }

  [[nodiscard, gnu::always_inline]] std::byte* address_of(const Home& home, std::size_t first) const {
    if (home.kind == Home::Kind::scratch) return scratch_ + home.index;
    if (home.kind == Home::Kind::output) return element(pass_.outputs, home, first);
    if (home.kind == Home::Kind::scalar) return element(pass_.nodes, home, 0);
    for (const Saved& saved : saved_) {
      if (saved.input.index == home.index) return saved.block;
    }
    return element(pass_.nodes, home, first);
  }

  /// Keeps the memory busy while a step computes. Asking for more lines at once would only make it wait for
  /// them.
  void prefetch(std::size_t first, std::size_t step) const {
    constexpr std::size_t kBytesEachStep = 12 * kLine;
    for (const Home& input : plan_.inputs_) {
      const std::byte* const block = element(pass_.nodes, input, first);
      const std::size_t end = std::min(step * kBytesEachStep, kBlock * input.element_bytes);
      for (std::size_t byte = (step - 1) * kBytesEachStep; byte < end; byte += kLine)
        __builtin_prefetch(block + byte);
    }
  }

  const BlockEvaluator& plan_;
  const Pass& pass_;
  const Table& table_;
  std::byte* scratch_;
  std::pmr::vector<Argument> arguments_;
  std::pmr::vector<Moving> moving_;
  std::pmr::vector<Saved> saved_;
};

void BlockEvaluator::run(const Pass& pass, Execution how, std::pmr::memory_resource& memory) const {
  if (pass.n == 0) return;
  if (pass.n <= kRunLength) return Frame(*this, pass, memory).run(0, pass.totals.data());

  // Runs are merged in order, whichever thread took them.
  const unsigned threads = thread_count(how, pass.n / kLeastPerThread);
  const std::size_t runs = (pass.n - 1) / kRunLength + 1;
  const std::size_t at_once = threads == 1 ? 1 : std::min<std::size_t>(runs, 64 * threads);
  const std::size_t width = pass.totals.size();
  std::pmr::vector<Frame> frames(&memory);
  frames.reserve(threads);
  while (frames.size() < threads) frames.emplace_back(*this, pass, memory);
  std::pmr::vector<Partial> partials(at_once * width, &memory);
  for (std::size_t first = 0; first < runs; first += at_once) {
    const std::size_t count = std::min(at_once, runs - first);
    parallel_for(threads, threads, [&](std::size_t thread) {
      for (std::size_t run = count * thread / threads; run < count * (thread + 1) / threads; ++run)
        frames[thread].run((first + run) * kRunLength, partials.data() + run * width);
    });
    for (std::size_t k = 0; k < count * width; ++k)
      merge(pass.totals[k % width], std::exchange(partials[k], {}));
  }
}

}  // namespace argand::cpu

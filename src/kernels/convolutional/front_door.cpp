#include "argand/convolutional_code.hpp"

#include <string>

#include "core/array_checks.hpp"
#include "cpu/batches.hpp"
#include "kernels/convolutional/survivors.hpp"

namespace argand {

ConvolutionalCode::ConvolutionalCode(int constraint, std::vector<unsigned> polynomials,
                                     std::vector<u8> puncturing, unsigned inverted)
    : plan_(std::make_shared<Plan>(constraint, std::move(polynomials), std::move(puncturing), inverted)) {}

ConvolutionalCode ConvolutionalCode::ccsds(std::string_view rate) {
  const std::vector<unsigned> polynomials{0171, 0133};
  // Only the code that isn't punctured inverts its second symbol.
  if (rate == "1/2") return {7, polynomials, {}, 0b10};
  if (rate == "2/3") return {7, polynomials, {1, 1, 0, 1}};
  if (rate == "3/4") return {7, polynomials, {1, 1, 0, 1, 1, 0}};
  if (rate == "5/6") return {7, polynomials, {1, 1, 0, 1, 1, 0, 0, 1, 1, 0}};
  if (rate == "7/8") return {7, polynomials, {1, 1, 0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0}};
  throw_bad_argument("ConvolutionalCode::ccsds", "`rate` must be 1/2, 2/3, 3/4, 5/6 or 7/8");
}

int ConvolutionalCode::constraint() const { return plan_->constraint; }
const std::vector<unsigned>& ConvolutionalCode::polynomials() const { return plan_->polynomials; }
const std::vector<u8>& ConvolutionalCode::puncturing() const { return plan_->puncturing; }
unsigned ConvolutionalCode::inverted() const { return plan_->inverted; }
double ConvolutionalCode::rate() const {
  return static_cast<double>(plan_->period()) / plan_->sent_before.back();
}

std::size_t ConvolutionalCode::encoded_size(std::size_t bits) const {
  return plan_->symbols_in(0, bits + plan_->tail());
}

std::size_t ConvolutionalCode::decoded_size(std::size_t symbols) const {
  const std::size_t bits = std::max(plan_->steps_in(0, symbols), plan_->tail()) - plan_->tail();
  if (encoded_size(bits) != symbols)
    throw SizeError("argand::ConvolutionalCode::decode: no block has " + std::to_string(symbols) +
                    " symbols; with its tail, one of " + std::to_string(bits) + " bits has " +
                    std::to_string(encoded_size(bits)));
  return bits;
}

void ConvolutionalCode::encode(std::span<const u8> bits, std::span<u8> symbols, std::size_t batch,
                               Execution how) const {
  constexpr const char* kName = "ConvolutionalCode::encode";
  constexpr std::size_t kLeastBitsPerThread = 1 << 18;
  require_cpu(kName, how, bits.data(), symbols.data());
  const std::size_t length = exact_quotient(kName, "bits", bits.size(), batch, "blocks of the batch");
  const std::size_t sent = encoded_size(length);
  check_size(kName, "symbols", symbols.size(), saturated_product(batch, sent));
  check_apart(kName, "symbols", symbols, "bits", bits);
  cpu::share_batch(how, batch, bits.size() / kLeastBitsPerThread, [&](std::size_t first, std::size_t end) {
    for (std::size_t block = first; block < end; ++block) {
      ConvolutionalEncoder::State state;
      plan_->encode_tail(state,
                         plan_->encode(bits.subspan(block * length, length), state, &symbols[block * sent]));
    }
  });
}

void ConvolutionalCode::decode(std::span<const i8> soft, std::span<u8> bits, std::size_t batch,
                               Execution how) const {
  constexpr const char* kName = "ConvolutionalCode::decode";
  constexpr std::size_t kLeastBitsPerThread = 1 << 14;
  require_cpu(kName, how, soft.data(), bits.data());
  const std::size_t sent = exact_quotient(kName, "soft", soft.size(), batch, "blocks of the batch");
  const std::size_t length = batch == 0 ? 0 : decoded_size(sent);
  check_size(kName, "bits", bits.size(), batch * length);
  check_apart(kName, "bits", bits, "soft", soft);
  if (length == 0) return;
  cpu::share_batch(how, batch, bits.size() / kLeastBitsPerThread, [&](std::size_t first, std::size_t end) {
    convolutional::Survivors survivors(*plan_, length + plan_->tail());
    for (std::size_t block = first; block < end; ++block) {
      survivors.start(true);
      survivors.advance(&soft[block * sent], length + plan_->tail());
      survivors.trace_back(true, length, &bits[block * length]);
    }
  });
}

}  // namespace argand

// Reed-Solomon erasure coding: four blocks of data and three of parity survive the loss of any three.
#include <argand/argand.hpp>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kData = 4;
constexpr std::size_t kParity = 3;

/// A stored block, with the weight that each data block has in it.
struct Block {
  Bytes weights;
  Bytes contents;
};

/// The data as it is, then rows of a Cauchy matrix. Any four of these rows are independent.
std::vector<Block> encode(const argand::BinaryField& field, const std::vector<Bytes>& data) {
  std::vector<Block> blocks(kData + kParity, {Bytes(kData), Bytes(data[0].size())});
  for (std::size_t row = 0; row < blocks.size(); ++row) {
    for (std::size_t column = 0; column < kData; ++column) {
      const std::uint64_t weight = row >= kData ? field.inverse(row ^ column) : row == column ? 1 : 0;
      blocks[row].weights[column] = static_cast<std::uint8_t>(weight);
      field.multiply_accumulate(data[column], weight, blocks[row].contents);
    }
  }
  return blocks;
}

/// Gauss-Jordan elimination, after which block i is data block i.
void decode(const argand::BinaryField& field, std::vector<Block>& blocks) {
  const auto add_multiple = [&](const Block& from, std::uint64_t factor, Block& to) {
    field.multiply_accumulate(from.weights, factor, to.weights);
    field.multiply_accumulate(from.contents, factor, to.contents);
  };
  for (std::size_t column = 0; column < kData; ++column) {
    Block& pivot = blocks[column];
    for (std::size_t row = column + 1; pivot.weights[column] == 0; ++row) std::swap(pivot, blocks.at(row));
    add_multiple(pivot, field.inverse(pivot.weights[column]) ^ 1, pivot);  // x + (c + 1) x is c x
    for (Block& other : blocks) {
      if (&other != &pivot) add_multiple(pivot, other.weights[column], other);
    }
  }
}

}  // namespace

int main() try {
  const std::string message = "Any four of the seven blocks are enough to bring this text back.";
  const argand::BinaryField field(0x11D);
  const std::size_t size = message.size() / kData;
  std::vector<Bytes> data(kData);
  for (std::size_t i = 0; i < kData; ++i)
    data[i].assign(message.data() + i * size, message.data() + (i + 1) * size);

  const std::vector<Block> stored = encode(field, data);
  std::vector<Block> survivors{stored[2], stored[4], stored[5], stored[6]};
  decode(field, survivors);

  std::string recovered;
  for (const Block& block : survivors) recovered.append(block.contents.begin(), block.contents.end());
  std::cout << "After losing blocks 0, 1 and 3: " << recovered << '\n';
  return recovered == message ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "recover_blocks: " << error.what() << '\n';
  return 1;
}

// Erasure coding: four blocks of data and three of parity survive the loss of any three.
#include <algorithm>
#include <argand/argand.hpp>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

int main() try {
  const std::string message = "Any four of the seven blocks are enough to bring this text back.";
  const argand::ErasureCode code(4, 3);
  const std::size_t size = message.size() / code.data_shards();

  std::vector<std::uint8_t> stored(message.begin(), message.end());
  stored.resize(message.size() + code.parity_shards() * size);
  const std::span blocks(stored);
  code.encode(blocks.first(message.size()), blocks.subspan(message.size()));

  const std::vector<std::size_t> lost{0, 1, 3};
  for (const std::size_t block : lost) std::ranges::fill(blocks.subspan(block * size, size), '?');
  code.recover(blocks, lost);

  const std::string recovered(stored.data(), stored.data() + message.size());
  std::cout << "After losing blocks 0, 1 and 3: " << recovered << '\n';
  return recovered == message ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "recover_blocks: " << error.what() << '\n';
  return 1;
}

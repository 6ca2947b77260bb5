#pragma once

#include <gtest/gtest.h>

#include <argand/argand.hpp>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace argand {

inline constexpr float kInf = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <class T = float>
std::vector<std::complex<T>> noise(std::size_t n, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<T> normal;
  std::vector<std::complex<T>> x(n);
  for (auto& sample : x) sample = {normal(random), normal(random)};
  return x;
}

template <class T>
std::vector<T> random_bytes(std::size_t n, std::uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<T> x(n);
  for (std::byte& byte : std::as_writable_bytes(std::span(x))) byte = static_cast<std::byte>(random());
  return x;
}

/// The message of the Expected that `call` throws.
template <class Expected, class Call>
std::string message_of(Call call) {
  try {
    call();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define EXPECT_ERROR(Expected, call, words) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words, message_of<Expected>([&] { call; }))

}  // namespace argand

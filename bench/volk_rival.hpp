#pragma once

#include <volk/volk.h>

#include "comparison.hpp"

// VOLK's `_a` entry points skip its alignment test, and so are its fastest.
#define VOLK(kernel, ...)                                           \
  Rival {                                                           \
    "VOLK " #kernel, timed([=] { volk_##kernel##_a(__VA_ARGS__); }) \
  }

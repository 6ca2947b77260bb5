#include <argand/argand.hpp>
#include <vector>

int main() { return argand::mean_to_peak(std::vector<argand::cf32>{{3, 4}, {0, 0}}) == 0.5 ? 0 : 1; }

// A C++11 program written for VOLK.
#include <volk/volk.h>

#include <string>
#include <volk/volk_alloc.hh>

#if VOLK_VERSION < 030100
#error "GNU Radio would take this for an old version"
#endif

int main() try {
  volk::vector<lv_32fc_t> x(5, lv_cmake(3.0F, 4.0F));
  volk::vector<float> size(x.size());
  const p_32fc_magnitude_32f magnitude = volk_32fc_magnitude_32f_u;
  magnitude(size.data(), x.data(), 5);
  const volk_func_desc_t description = volk_32fc_magnitude_32f_get_func_desc();
  return size[4] == 5 && description.n_impls == 2 && std::string(description.impl_names[0]) == "generic" ? 0
                                                                                                         : 1;
} catch (const std::exception&) {
  return 1;
}

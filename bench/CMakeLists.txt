# {fmt} is used header-only, because a conda prefix with the peers in it brings its own version.
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(volk REQUIRED IMPORTED_TARGET volk)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3f)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
find_library(ARGAND_GF_COMPLETE_LIBRARY gf_complete REQUIRED)
# liquid-dsp has no pkg-config file. It is taken from beside VOLK, so that conda-forge's build, which has SIMD, wins.
find_library(liquid_library liquid HINTS ${volk_LIBDIR} NO_CACHE REQUIRED)

add_executable(argand_peers bit_kernels.cpp bit_loops.cpp comparison.cpp filters.cpp intel.cpp limits.cpp main.cpp
  products.cpp signal_chains.cpp signal_kernels.cpp streaming.cpp)
argand_configure(argand_peers)
argand_unite(argand_peers)
set_target_properties(argand_peers PROPERTIES OUTPUT_NAME argand-peers)
target_compile_definitions(argand_peers PRIVATE
  ARGAND_OPENBLAS_VERSION="${openblas_VERSION}" ARGAND_ISAL_VERSION="${isal_VERSION}"
  $<$<VERSION_GREATER_EQUAL:${isal_VERSION},2.31>:ARGAND_ISAL_HAS_NVME>)
# It links the shared library, as users do.
target_link_libraries(argand_peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only PkgConfig::volk PkgConfig::openblas
  PkgConfig::fftw PkgConfig::isal ${ARGAND_GF_COMPLETE_LIBRARY} ${liquid_library} ${CMAKE_DL_LIBS})
set_source_files_properties(bit_loops.cpp PROPERTIES COMPILE_OPTIONS -march=native)
set_source_files_properties(limits.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")

add_executable(argand-fft-peers comparison.cpp intel.cpp transforms.cpp)
argand_configure(argand-fft-peers)
argand_unite(argand-fft-peers)
target_link_libraries(argand-fft-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only PkgConfig::fftw ${CMAKE_DL_LIBS})

add_executable(argand-spectrum-peers comparison.cpp spectra.cpp)
argand_configure(argand-spectrum-peers)
argand_unite(argand-spectrum-peers)
target_link_libraries(argand-spectrum-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only PkgConfig::fftw
  PkgConfig::volk)

add_executable(argand-channelizer-peers comparison.cpp channelizer.cpp)
argand_configure(argand-channelizer-peers)
argand_unite(argand-channelizer-peers)
target_link_libraries(argand-channelizer-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only ${liquid_library})

find_path(eigen_include Eigen/Dense PATH_SUFFIXES eigen3 NO_CACHE REQUIRED)
add_executable(argand-solver-peers comparison.cpp eigen_peer.cpp intel.cpp solvers.cpp)
argand_configure(argand-solver-peers)
target_compile_definitions(argand-solver-peers PRIVATE ARGAND_OPENBLAS_VERSION="${openblas_VERSION}")
target_include_directories(argand-solver-peers SYSTEM PRIVATE ${eigen_include})
target_link_libraries(argand-solver-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only PkgConfig::openblas
  ${CMAKE_DL_LIBS})
set_source_files_properties(eigen_peer.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast;-fcx-limited-range;-w")

add_executable(argand-volk-peers comparison.cpp drop_in.cpp)
argand_configure(argand-volk-peers)
target_include_directories(argand-volk-peers BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/volk/include)
target_link_libraries(argand-volk-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only ${CMAKE_DL_LIBS})

pkg_check_modules(gf2x REQUIRED IMPORTED_TARGET gf2x)
# Debian's archive and header, since conda-forge's libcorrect installs a partial copy of libfec under the same names.
find_library(ARGAND_FEC_ARCHIVE libfec.a REQUIRED)
find_file(ARGAND_FEC_HEADER fec.h REQUIRED)
add_executable(argand-code-peers comparison.cpp codes.cpp)
argand_configure(argand-code-peers)
argand_unite(argand-code-peers)
target_compile_definitions(argand-code-peers PRIVATE ARGAND_FEC_HEADER="${ARGAND_FEC_HEADER}"
  ARGAND_GF2X_VERSION="${gf2x_VERSION}" ARGAND_ISAL_VERSION="${isal_VERSION}")
target_link_libraries(argand-code-peers PRIVATE argand argand_conformance_headers fmt::fmt-header-only PkgConfig::gf2x
  PkgConfig::isal PkgConfig::volk ${ARGAND_FEC_ARCHIVE})

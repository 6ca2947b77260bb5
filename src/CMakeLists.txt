argand_require(OpenMP "g++ (for clang, libomp-dev)" COMPONENTS CXX)
find_package(Threads REQUIRED)
find_path(ARGAND_HIGHWAY_INCLUDE_DIR hwy/highway.h DOC "The directory that holds hwy/highway.h")
if(NOT ARGAND_HIGHWAY_INCLUDE_DIR)
  message(FATAL_ERROR "Argand needs Highway's headers, 1.0.3 or newer. On Debian: apt-get install libhwy-dev")
endif()

find_path(ARGAND_OPENCL_INCLUDE_DIR CL/cl.h DOC "The directory that holds CL/cl.h")
if(NOT ARGAND_OPENCL_INCLUDE_DIR)
  message(FATAL_ERROR "Argand needs the OpenCL headers, though no driver. On Debian: apt-get install opencl-c-headers")
endif()

argand_layer(core)
argand_layer(reference USES core)
argand_layer(simd USES reference)
argand_layer(cpu USES simd)
argand_layer(device USES core)
argand_layer(cuda USES device)
argand_layer(opencl USES device)
argand_layer(conformance USES cpu)

argand_code(argand_core OBJECT core core/accelerator.cpp core/catalogue.cpp core/checks.cpp core/compiler.cpp core/overloads.cpp core/parser.cpp
  core/partials.cpp core/program.cpp core/syntax.cpp)
argand_code(argand_reference OBJECT reference reference/table.cpp)
argand_code(argand_cpu OBJECT cpu cpu/accumulator.cpp cpu/binary_field.cpp cpu/bit_stream.cpp cpu/crc.cpp
  cpu/crc_names.cpp cpu/dispatch.cpp cpu/invoke.cpp cpu/kernels.cpp
  cpu/correlate.cpp cpu/matrix.cpp cpu/block_evaluator.cpp cpu/expression.cpp cpu/fir_filter.cpp cpu/modulation.cpp
  cpu/processor.cpp cpu/threads.cpp)
target_compile_definitions(argand_cpu PRIVATE ARGAND_VERSION="${PROJECT_VERSION}")
target_link_libraries(argand_cpu PRIVATE OpenMP::OpenMP_CXX)

argand_unite(argand_core)
target_compile_options(argand_cpu PRIVATE $<$<CONFIG:Check>:-O0>)
argand_unite(argand_cpu)
# The large ones would use up one another's allowance for inlining, and ThreadSanitizer replaces dispatch.cpp.
set_source_files_properties(cpu/binary_field.cpp cpu/dispatch.cpp cpu/invoke.cpp cpu/kernels.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Hundreds of wrappers that touch no array, and would take a sanitizer most of a minute to compile.
set_source_files_properties(cpu/invoke.cpp cpu/kernels.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Check>:-fno-sanitize=all>)

argand_code(argand_device OBJECT device device/context.cpp device/device.cpp device/driver.cpp device/generator.cpp
  device/pass.cpp device/products.cpp)
argand_embed(argand_device device_source.hpp argand::device::source device/source
  arithmetic bits cpu_tiles gather grids pass prelude tiles)
argand_unite(argand_device)
argand_code(argand_cuda OBJECT cuda cuda/compiler.cpp cuda/driver.cpp)
argand_code(argand_opencl OBJECT opencl opencl/driver.cpp)
target_include_directories(argand_opencl SYSTEM PRIVATE ${ARGAND_OPENCL_INCLUDE_DIR})
foreach(part argand_core argand_device argand_cuda argand_opencl)
  target_compile_options(${part} PRIVATE ${ARGAND_QUICK_TO_COMPILE})
endforeach()
set(parts argand_core argand_reference argand_cpu argand_device argand_cuda argand_opencl)

# Each family is compiled once for each target. There is no -march, which would leak wide instructions into
# the inline functions that all targets share.
function(add_simd_target name highway_name)
  argand_code(argand_${name} OBJECT simd simd/bit_stream.cpp simd/bits.cpp simd/carryless.cpp simd/complex.cpp
    simd/convert.cpp simd/power.cpp simd/products.cpp simd/real.cpp simd/reduce.cpp simd/small_fields.cpp
    simd/maths.cpp simd/streams.cpp)
  target_include_directories(argand_${name} SYSTEM PRIVATE ${ARGAND_HIGHWAY_INCLUDE_DIR})
  target_compile_definitions(argand_${name} PRIVATE
    ARGAND_SIMD_TARGET=${name} HWY_COMPILE_ONLY_STATIC HWY_BASELINE_TARGETS=${highway_name} HWY_DISABLE_PCLMUL_AES)
    # Checking every reference to a vector would triple the time to compile.
  target_compile_options(argand_${name} PRIVATE $<$<CONFIG:Check>:-fno-sanitize=alignment,null,object-size,pointer-overflow,vptr>)
  target_precompile_headers(argand_${name} PRIVATE
    <algorithm> <complex> <functional> <memory> <optional> <span> <string> <vector> <simd/targets.hpp> <hwy/highway.h>)
  set(parts ${parts} argand_${name} PARENT_SCOPE)
  set(simd_targets ${simd_targets} ${name} PARENT_SCOPE)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(names sse4 avx2 avx512)
  set(highway_names HWY_SSE4 HWY_AVX2 HWY_AVX3)
  set(widths 128 256 512)
  foreach(name highway_name bits IN ZIP_LISTS names highway_names widths)
    if(bits LESS_EQUAL ARGAND_VECTOR_BITS AND bits GREATER_EQUAL ARGAND_LEAST_VECTOR_BITS)
      add_simd_target(${name} ${highway_name})
    endif()
  endforeach()
  # GCC 12 warns of its own intrinsics, and a precompiled Highway can't silence that.
  if(TARGET argand_avx512)
    target_compile_options(argand_avx512 PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
  endif()
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  add_simd_target(neon HWY_NEON)
endif()

set(ARGAND_SIMD_TARGETS ${simd_targets} PARENT_SCOPE)
list(TRANSFORM simd_targets REPLACE "(.+)" "X(\\1)")
list(JOIN simd_targets " " simd_targets)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/layers/cpu/built_targets.hpp
  CONTENT "#pragma once\n#define ARGAND_BUILT_TARGETS(X) @simd_targets@\n" @ONLY)

# Unoptimised vector code is slower than scalar code, so a parent project with no build type gets -O2.
# SLP vectorisation joins pairs of arguments through the stack, which stalls a short call for 12 ns.
foreach(part IN LISTS parts)
  target_compile_options(${part} PRIVATE $<$<CONFIG:>:-O2> -fno-tree-slp-vectorize -falign-functions=64 -falign-loops=32)
endforeach()
# GCC would otherwise finish one vector of a bundle before it starts the next.
set_source_files_properties(simd/maths.cpp simd/streams.cpp PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
list(TRANSFORM parts REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)

add_library(argand SHARED ${objects})
add_library(argand::argand ALIAS argand)
target_compile_features(argand PUBLIC cxx_std_20)
target_include_directories(argand PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(argand PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
# Classes' layouts may change with the minor version, so a program keeps the library that it was built with.
set_target_properties(argand PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The same code with its internals in reach, for the command, the tests and the benchmarks.
add_library(argand_internal STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(argand_internal PUBLIC argand_cpu_headers OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

argand_code(argand_conformance STATIC conformance conformance/bit_checks.cpp conformance/guarded_memory.cpp
  conformance/harness.cpp conformance/inputs.cpp conformance/irregular.cpp
  conformance/judge.cpp conformance/numbers.cpp conformance/oracle.cpp conformance/product_checks.cpp
  conformance/device_checks.cpp conformance/stream_checks.cpp)
target_link_libraries(argand_conformance PUBLIC argand_internal)
target_compile_options(argand_conformance PRIVATE $<$<CONFIG:Release>:-O1>)
argand_unite(argand_conformance)
set_target_properties(argand_conformance PROPERTIES EXCLUDE_FROM_ALL ON)

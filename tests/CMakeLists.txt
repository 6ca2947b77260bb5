find_package(Threads REQUIRED)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  argand_configure(${name})
endfunction()

add_test_program(first_call library/first_call.cpp)
target_link_libraries(first_call PRIVATE argand Threads::Threads)
add_test(NAME first_call COMMAND first_call)

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_library(ARGAND_NTL_LIBRARY ntl REQUIRED)
find_library(ARGAND_FEC_LIBRARY fec REQUIRED)
find_library(ARGAND_ISAL_LIBRARY isal REQUIRED)
include(GoogleTest)

add_test_program(conformance_tests conformance/harness_test.cpp)
target_link_libraries(conformance_tests PRIVATE argand_conformance GTest::gtest_main)
target_compile_options(conformance_tests PRIVATE -O0)
gtest_discover_tests(conformance_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# These use only the public API, through the shared library.
add_test_program(library_tests library/bits_test.cpp library/correlate_test.cpp library/crc_test.cpp library/envelope_test.cpp
  library/delay_test.cpp library/solvers_test.cpp
  library/convolutional_code_test.cpp library/erasure_code_test.cpp library/polynomial_test.cpp
  library/reed_solomon_test.cpp library/scramblers_test.cpp
  library/expression_test.cpp library/field_test.cpp library/signal_test.cpp
  library/large_test.cpp library/misuse_test.cpp library/power_test.cpp
  library/expression_limits_test.cpp library/real_numbers_test.cpp library/state_test.cpp
  library/convolution_test.cpp library/front_end_test.cpp library/spectrum_test.cpp library/threads_test.cpp library/values_test.cpp)
target_link_libraries(library_tests PRIVATE argand GTest::gtest_main rapidcheck ${ARGAND_NTL_LIBRARY}
  ${ARGAND_FEC_LIBRARY} ${ARGAND_ISAL_LIBRARY})
target_compile_options(library_tests PRIVATE -O0)
set_source_files_properties(library/bits_test.cpp library/large_test.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
argand_unite(library_tests)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

add_test_program(argand-sweep accuracy/sweep.cpp)
target_link_libraries(argand-sweep PRIVATE argand_static argand_conformance_headers)
add_test(NAME sweep COMMAND argand-sweep 1009)

add_subdirectory(device)
if(ARGAND_BUILD_VOLK)
  add_test_program(volk_consistency volk/consistency.cpp)
  target_compile_options(volk_consistency PRIVATE -O0)
  target_link_libraries(volk_consistency PRIVATE argand argand_volk argand_conformance_headers)
  add_test(NAME volk_consistency COMMAND volk_consistency)
endif()
include(DocExamples.cmake)
add_test(NAME old_standard
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_old_standard.sh ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)

if(TARGET argand_avx512 AND TARGET argand_avx2 AND CMAKE_BUILD_TYPE STREQUAL "Release")
  add_test(NAME fused_multiply_add COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_fused.sh $<TARGET_FILE:argand>)
endif()

if(ARGAND_BUILD_COMMAND)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  add_test(NAME command COMMAND Python3::Interpreter -B -m pytest -q -rsx -p corrected_results
    ${CMAKE_CURRENT_SOURCE_DIR}/command)
  set_tests_properties(command PROPERTIES COST 100
    ENVIRONMENT "ARGAND_COMMAND=$<TARGET_FILE:argand_command>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/command")
  add_test(NAME recordings COMMAND Python3::Interpreter -B -m pytest -q -rs
    ${CMAKE_CURRENT_SOURCE_DIR}/command/public_recordings.py)
  set_tests_properties(recordings PROPERTIES ENVIRONMENT ARGAND_COMMAND=$<TARGET_FILE:argand_command>
    SKIP_REGULAR_EXPRESSION "SKIPPED [^\n]*ARGAND_RECORDINGS is not set")

  add_test(NAME example.fm_receiver
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/accuracy/fm_example.py $<TARGET_FILE:fm_receiver>)

  if(ARGAND_BUILD_VOLK)
    find_library(ARGAND_SYSTEM_VOLK volk REQUIRED)
    set(ARGAND_STOCK_VOLK ${ARGAND_SYSTEM_VOLK} CACHE FILEPATH "The libvolk that the drop-in is compared with")
    set(ARGAND_GNURADIO_PYTHON "" CACHE FILEPATH "A Python that has GNU Radio")
    add_test(NAME volk COMMAND Python3::Interpreter -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/volk)
    add_test(NAME gnuradio COMMAND Python3::Interpreter -B -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/volk/gnuradio_flowgraphs.py)
    set(paths ARGAND_COMMAND=$<TARGET_FILE:argand_command> ARGAND_VOLK=$<TARGET_FILE:argand_volk>
      STOCK_VOLK=${ARGAND_STOCK_VOLK} GNURADIO_PYTHON=${ARGAND_GNURADIO_PYTHON})
    set_tests_properties(volk gnuradio PROPERTIES COST 100 ENVIRONMENT "${paths}")
    set_tests_properties(gnuradio PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED [^\n]*GNU Radio is not installed")
  endif()

  # These need clang's libFuzzer, so scripts/check builds them by name.
  option(ARGAND_FUZZ "Instrument the parsers for libFuzzer" OFF)
  if(ARGAND_FUZZ)
    target_compile_options(argand_core PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  foreach(name headers expressions)
    add_test_program(fuzz_${name} EXCLUDE_FROM_ALL fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE argand_io argand_internal)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()

if(TARGET argand_io)
  add_subdirectory(io)
endif()

if(ARGAND_BUILD_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -rs ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set(paths PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache
    POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl ARGAND_COMMAND=$<TARGET_FILE:argand_command>
    FAKE_CUDA=$<$<TARGET_EXISTS:fake_cuda>:${CMAKE_CURRENT_BINARY_DIR}/device/fake>)
  set_tests_properties(python PROPERTIES COST 200 ENVIRONMENT "${paths}")

  set(ARGAND_BLOCKS_PYTHON ${Python_EXECUTABLE} CACHE FILEPATH
    "A Python of the extension's version that has GNU Radio, grcc and pytest")
  add_test(NAME blocks COMMAND ${ARGAND_BLOCKS_PYTHON} -m pytest -rs ${CMAKE_CURRENT_SOURCE_DIR}/blocks)
  set_tests_properties(blocks PROPERTIES COST 100 ENVIRONMENT "${paths}"
    SKIP_REGULAR_EXPRESSION "Skipped: GNU Radio is not installed")
endif()

if(ARGAND_INSTALL)
  add_test(NAME installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packaging/use_installed.sh ${PROJECT_BINARY_DIR})
endif()

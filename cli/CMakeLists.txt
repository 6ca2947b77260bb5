argand_require(CLI11 libcli11-dev 2)
argand_require(fmt libfmt-dev)
argand_require(nlohmann_json nlohmann-json3-dev 3.9)

add_executable(argand_command bench.cpp correlate.cpp correlate_plot.cpp correlate_report.cpp matrix_file.cpp
  receivers.cpp info.cpp kernels.cpp main.cpp measure.cpp output_file.cpp power_profile.cpp
  selftest.cpp stats.cpp stats_plot.cpp stats_report.cpp svg_chart.cpp terminal.cpp volk_names.cpp with_volk.cpp)
argand_configure(argand_command)
set_target_properties(argand_command PROPERTIES OUTPUT_NAME argand)
target_link_libraries(argand_command PRIVATE argand_conformance argand_io CLI11::CLI11 nlohmann_json::nlohmann_json)
argand_precompile(argand_command <filesystem> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
set_source_files_properties(bench.cpp correlate_plot.cpp correlate_report.cpp info.cpp kernels.cpp selftest.cpp
  stats_plot.cpp stats_report.cpp svg_chart.cpp volk_names.cpp with_volk.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
target_compile_options(argand_command PRIVATE $<$<CONFIG:Check>:-O0>)
# Optimising the argument parser would take a quarter of a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

file(RELATIVE_PATH to_volk ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/argand)
target_compile_definitions(argand_command PRIVATE ARGAND_VOLK_FROM_COMMAND="${to_volk}")
target_include_directories(argand_command PRIVATE ${PROJECT_SOURCE_DIR}/volk/include)

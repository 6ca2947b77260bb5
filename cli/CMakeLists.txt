argand_require(CLI11 libcli11-dev 2)
argand_require(fmt libfmt-dev)
argand_require(nlohmann_json nlohmann-json3-dev 3.9)

# What reads samples is optimised in full, and what only prints is not.
add_library(argand_reports OBJECT bench.cpp correlate_plot.cpp correlate_report.cpp info.cpp kernels.cpp selftest.cpp
  stats_plot.cpp stats_report.cpp svg_chart.cpp terminal.cpp volk_names.cpp with_volk.cpp)
target_compile_options(argand_reports PRIVATE ${ARGAND_QUICK_TO_COMPILE})
add_executable(argand_command correlate.cpp matrix_file.cpp receivers.cpp main.cpp measure.cpp output_file.cpp
  power_profile.cpp stats.cpp)
target_compile_options(argand_command PRIVATE $<$<CONFIG:Check>:-O0>)
foreach(part argand_reports argand_command)
  argand_configure(${part})
  argand_unite(${part})
  target_link_libraries(${part} PRIVATE argand_conformance argand_io nlohmann_json::nlohmann_json)
endforeach()
set_target_properties(argand_command PROPERTIES OUTPUT_NAME argand)
target_link_libraries(argand_command PRIVATE argand_reports CLI11::CLI11)
# Optimising the argument parser would take a quarter of a minute.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(RELATIVE_PATH to_volk ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/argand)
target_compile_definitions(argand_reports PRIVATE ARGAND_VOLK_FROM_COMMAND="${to_volk}")
target_include_directories(argand_reports PRIVATE ${PROJECT_SOURCE_DIR}/volk/include)

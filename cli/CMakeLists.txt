argand_require(CLI11 libcli11-dev 2)
argand_require(fmt libfmt-dev)
argand_require(nlohmann_json nlohmann-json3-dev 3.9)
argand_require(PNG libpng-dev)

add_library(argand_reports OBJECT bench.cpp bursts.cpp colour_map.cpp correlate_plot.cpp correlate_report.cpp delay_plot.cpp delay_report.cpp heat_map.cpp info.cpp
  kernels.cpp recordings.cpp selftest.cpp spectrum_plot.cpp spectrum_report.cpp stats_plot.cpp stats_report.cpp
  svg_chart.cpp terminal.cpp volk_names.cpp with_volk.cpp)
add_executable(argand_command advice.cpp correlate.cpp correlate_voltages.cpp delay.cpp describe.cpp extract.cpp main.cpp matrix_file.cpp npy_result.cpp
  process.cpp spectrum.cpp stats.cpp)
foreach(part argand_reports argand_command)
  argand_configure(${part})
  argand_unite(${part})
  target_compile_options(${part} PRIVATE $<$<CONFIG:Release>:-O2> ${ARGAND_QUICK_TO_COMPILE})
  # Of the io library's own headers, the command uses only those for text, output files and .npy headers.
  target_link_libraries(${part} PRIVATE argand_conformance argand_io argand_io_headers fmt::fmt nlohmann_json::nlohmann_json)
endforeach()
target_link_libraries(argand_command PRIVATE argand_reports CLI11::CLI11)
target_link_libraries(argand_reports PRIVATE PNG::PNG PkgConfig::nettle)
# The argument parser takes 25 s to optimise, so it is compiled apart. It can't go unoptimised: that adds 1 ms
# to the 6.7 ms of a run on a short file (CPU time on Zen 3, the least of 200 runs).
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The command finds its libraries wherever the prefix is moved to.
file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(argand_command PROPERTIES OUTPUT_NAME argand)
set_property(TARGET argand_command APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})

file(RELATIVE_PATH to_volk ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/argand)
target_compile_definitions(argand_reports PRIVATE ARGAND_VOLK_FROM_COMMAND="${to_volk}")
target_include_directories(argand_reports PRIVATE ${PROJECT_SOURCE_DIR}/volk/include)

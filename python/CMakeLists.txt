argand_require(Python "python3-dev, and then: pip install numpy" 3.11 COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "Argand's Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

# The build has a package that can be imported as it is, with links to the Python sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/argand)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/argand argand/*.py argand/py.typed
  argand/gnuradio)
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/argand/${source} ${package}/${source} SYMBOLIC)
endforeach()

file(GLOB bindings CONFIGURE_DEPENDS src/*.cpp)
nanobind_add_module(argand_core_module NB_SUPPRESS_WARNINGS NOMINSIZE ${bindings})
argand_configure(argand_core_module)
# First, since Debian puts its own, older NumPy among Python's headers.
target_include_directories(argand_core_module SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_link_libraries(argand_core_module PRIVATE argand_internal argand_cuda_headers argand_io)
target_link_options(argand_core_module PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(argand_core_module PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
argand_unite(argand_core_module)
target_compile_options(argand_core_module PRIVATE $<$<CONFIG:Release>:-O2> ${ARGAND_QUICK_TO_COMPILE})

add_custom_command(OUTPUT ${package}/_core.pyi ${package}/_kernels.pyi
  COMMAND ${Python_EXECUTABLE} -B -m nanobind.stubgen -q -i ${package} -p ${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt
    -m _core -o ${package}/_core.pyi
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_stubs.py ${package}/_kernels.pyi
  DEPENDS argand_core_module write_stubs.py argand/_kernels.py argand/_regular.py argand/_overloads.py)
add_custom_target(argand_python ALL DEPENDS ${package}/_core.pyi)

# The wheel also has the libraries, the command and the drop-in library, which lie as they would in a prefix.
if(SKBUILD)
  set_target_properties(argand_core_module PROPERTIES INSTALL_RPATH $ORIGIN/lib)
  # A wheel can't hold links, so each library is one file, under the name that its users load it by.
  foreach(library argand argand_io)
    get_target_property(abi_version ${library} SOVERSION)
    set_target_properties(${library} PROPERTIES VERSION ${abi_version} INSTALL_RPATH $ORIGIN)
    install(TARGETS ${library} LIBRARY DESTINATION argand/lib COMPONENT python NAMELINK_SKIP)
  endforeach()
  install(TARGETS argand_core_module DESTINATION argand COMPONENT python)
  install(FILES ${package}/_core.pyi ${package}/_kernels.pyi DESTINATION argand COMPONENT python)
  install(TARGETS argand_command DESTINATION argand/bin COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:argand_volk> DESTINATION argand/lib/argand COMPONENT python)
  install(PROGRAMS $<TARGET_FILE:argand_volk> DESTINATION argand/lib/argand RENAME libargand-volk.so COMPONENT python)
endif()

# Compiler settings for all of Argand's own code.
function(argand_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON POSITION_INDEPENDENT_CODE ON)
  # The kernels say where to fuse, and need IEEE arithmetic whatever flags a parent project sets.
  target_compile_options(${target} PRIVATE
    -fno-fast-math -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-psabi
    $<$<BOOL:${ARGAND_WARNINGS_AS_ERRORS}>:-Werror>)
  # GCC 12 warns of overlap inside std::string's own operator+.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endfunction()

# argand_unite(TARGET...) compiles each target's files as one, which more than halves the time: most of it goes on
# the standard templates that they share. So the files of a target must not reuse one another's local names.
function(argand_unite)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${ARGAND_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For targets whose speed matters less than the time that they take to compile. The build type Check is for
# sanitizers and emulators.
set(ARGAND_QUICK_TO_COMPILE $<$<CONFIG:Release>:-O1> $<$<CONFIG:Check>:-O0>)

# argand_layer(NAME [USES layer...]) declares the headers of src/NAME as the target argand_NAME_headers.
# Each layer has an include directory that holds a link to its folder alone, so code can include only the
# layers that it says it uses.
function(argand_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" USES)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${name} ${root}/${name} SYMBOLIC)
  add_library(argand_${name}_headers INTERFACE)
  target_include_directories(argand_${name}_headers INTERFACE ${root} ${PROJECT_SOURCE_DIR}/include)
  list(TRANSFORM layer_USES REPLACE "(.+)" "argand_\\1_headers")
  target_link_libraries(argand_${name}_headers INTERFACE ${layer_USES})
endfunction()

# argand_code(TARGET TYPE LAYER source...) compiles sources with a layer's view of the headers.
function(argand_code target type layer)
  add_library(${target} ${type} ${ARGN})
  argand_configure(${target})
  target_link_libraries(${target} PUBLIC argand_${layer}_headers)
endfunction()

# argand_embed(TARGET HEADER NAMESPACE FOLDER name...) gives a target a header with each FOLDER/name.cl as a string.
function(argand_embed target header namespace folder)
  set(text "#pragma once\n#include <string_view>\nnamespace ${namespace} {\n")
  foreach(name IN LISTS ARGN)
    file(READ ${folder}/${name}.cl source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name}.cl)
    string(APPEND text "inline constexpr std::string_view ${name} = R\"cl(${source})cl\";\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${header} CONTENT "@text@}\n" @ONLY)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()

# argand_require(PACKAGE DEBIAN_PACKAGE [argument...]) is find_package, with a message that says what to install.
macro(argand_require package debian_package)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Argand needs ${package}. On Debian or Ubuntu: sudo apt-get install ${debian_package}")
  endif()
endmacro()

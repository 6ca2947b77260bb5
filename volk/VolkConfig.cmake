# Argand's replacement for VOLK. Find it with -DCMAKE_PREFIX_PATH=PREFIX/lib/argand.
get_filename_component(VOLK_INCLUDE_DIRS ${CMAKE_CURRENT_LIST_DIR}/../include ABSOLUTE)
get_filename_component(VOLK_LIBRARY ${CMAKE_CURRENT_LIST_DIR}/../libvolk.so.3.3 ABSOLUTE)
if(NOT TARGET Volk::volk)
  add_library(Volk::volk SHARED IMPORTED)
  set_target_properties(Volk::volk PROPERTIES IMPORTED_LOCATION ${VOLK_LIBRARY} IMPORTED_SONAME libvolk.so.3.3
    INTERFACE_INCLUDE_DIRECTORIES ${VOLK_INCLUDE_DIRS} INTERFACE_LINK_LIBRARIES m)
endif()
set(VOLK_LIBRARIES Volk::volk)
set(VOLK_FOUND TRUE)

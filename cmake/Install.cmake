include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/argand)
install(TARGETS argand EXPORT argand)
install(DIRECTORY include/argand TYPE INCLUDE)
install(EXPORT argand FILE argand-config.cmake NAMESPACE argand:: DESTINATION ${package_dir})
write_basic_package_version_file(argand-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/argand-config-version.cmake DESTINATION ${package_dir})

# Paths relative to the .pc file let `cmake --install --prefix` put it anywhere.
file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/argand.pc.in argand.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/argand.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(ARGAND_BUILD_COMMAND)
  install(TARGETS argand_command)
endif()

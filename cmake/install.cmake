include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sprat)

install(TARGETS sprat EXPORT sprat-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/sprat TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT sprat-targets NAMESPACE sprat:: DESTINATION ${package_folder})
configure_package_config_file(cmake/sprat-config.cmake.in sprat-config.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(sprat-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sprat-config.cmake ${PROJECT_BINARY_DIR}/sprat-config-version.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The Sprat project <maintainers@sprat.invalid>")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6, libstdc++6")
  include(CPack)
endif()

# The installed package, for find_package(khop), and its CPack archive.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/khop)
write_basic_package_version_file(khop-config-version.cmake COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
install(TARGETS khop EXPORT khop-targets FILE_SET HEADERS)
install(EXPORT khop-targets NAMESPACE khop:: DESTINATION ${package_dir})
install(FILES cmake/khop-config.cmake ${PROJECT_BINARY_DIR}/khop-config-version.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/khop)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME khop-${PROJECT_VERSION})
  include(CPack)
endif()

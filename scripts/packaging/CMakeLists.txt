# Installs the C libraries, and describes the Debian package. The module and the program have their own install rules.
# Every installed path is relative to another, so a prefix can be moved.
include(CMakePackageConfigHelpers)

set(libraries gait)
set(pkg_config_files gait.pc)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/core/include/gait TYPE INCLUDE COMPONENT library
  PATTERN level.h EXCLUDE PATTERN nav.h EXCLUDE)
if(GAIT_LEVEL)
  list(APPEND libraries gait_level_shared)
  list(APPEND pkg_config_files gait-level.pc)
  install(FILES ${PROJECT_SOURCE_DIR}/core/include/gait/level.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gait COMPONENT library)
  set_target_properties(gait_level_shared PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
if(GAIT_NAV)
  list(APPEND libraries gait_nav_shared)
  list(APPEND pkg_config_files gait-nav.pc)
  install(FILES ${PROJECT_SOURCE_DIR}/core/include/gait/nav.h
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gait COMPONENT library)
  set_target_properties(gait_nav_shared PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
if(TARGET gait_client)
  list(APPEND libraries gait_client)
  list(APPEND pkg_config_files gait-client.pc)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/client/include/gait TYPE INCLUDE COMPONENT library)
endif()

# Before 1.0, each minor version may change the ABI.
set_target_properties(${libraries} PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS ${libraries} EXPORT gait LIBRARY COMPONENT library INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gait)
install(EXPORT gait FILE gaitConfig.cmake NAMESPACE gait:: DESTINATION ${package_dir} COMPONENT library)
write_basic_package_version_file(gaitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gaitConfigVersion.cmake DESTINATION ${package_dir} COMPONENT library)

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(file IN LISTS pkg_config_files)
  configure_file(${file}.in ${file} @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
endforeach()

# What `gait new` copies, beside the annotations.
if(GAIT_SERVER)
  file(GLOB_RECURSE templates RELATIVE ${PROJECT_SOURCE_DIR}/scripts/gait/template CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/scripts/gait/template/*.lua)
  foreach(file ${templates} luarc.json)
    get_filename_component(folder ${file} DIRECTORY)
    set(template ${PROJECT_SOURCE_DIR}/scripts/gait/template/${file})
    configure_file(${template} ${PROJECT_BINARY_DIR}/share/gait/template/${file} COPYONLY)
    install(FILES ${template} DESTINATION share/gait/template/${folder} COMPONENT server)
  endforeach()
endif()

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT docs)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT docs)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT docs)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the gait authors")
set(CPACK_PACKAGE_DESCRIPTION "The program gait, its Lua 5.4 module, and the C library with its headers.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# What is loaded at run time cannot be seen in the binaries.
set(CPACK_DEBIAN_PACKAGE_DEPENDS lua5.4)
if(GAIT_SERVER)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libwebsockets-evlib-uv")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lua-luv)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/;/build[^/]*/;/node_modules/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)

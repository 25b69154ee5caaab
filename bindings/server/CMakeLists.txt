# The program `gait`. Its Lua half is in scripts/gait, and is found relative to the executable.
pkg_check_modules(SERVER REQUIRED IMPORTED_TARGET lua5.4 libuv jansson libedit libmicrohttpd)

# All but main, so that tests and fuzzers can link it.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources main.c)
add_library(gait_server STATIC ${sources})
target_compile_definitions(gait_server PUBLIC _GNU_SOURCE)
target_include_directories(gait_server PUBLIC .)
set_source_files_properties(survey.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/core) # for math/vec.h
target_link_libraries(gait_server PUBLIC gait_lua PkgConfig::SERVER ${CMAKE_DL_LIBS})

add_subdirectory(players)
add_subdirectory(replay)
add_subdirectory(view)
add_subdirectory(zones)

add_executable(gait_program main.c)
target_compile_definitions(gait_program PRIVATE GAIT_LUA_FILES="../${GAIT_LUA_LMOD_DIR}")
target_link_libraries(gait_program PRIVATE gait_server)
set_target_properties(gait_program PROPERTIES OUTPUT_NAME gait RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS gait_program RUNTIME DESTINATION bin COMPONENT server)

set(folders ${PROJECT_SOURCE_DIR}/scripts/gait/cli ${PROJECT_SOURCE_DIR}/scripts/gait/server)
list(TRANSFORM folders APPEND /*.lua OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE lua_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/scripts ${patterns})
foreach(file IN LISTS lua_files)
  set(source ${PROJECT_SOURCE_DIR}/scripts/${file})
  set(copy ${PROJECT_BINARY_DIR}/${GAIT_LUA_LMOD_DIR}/${file})
  add_custom_command(OUTPUT ${copy} DEPENDS ${source} COMMAND ${CMAKE_COMMAND} -E copy ${source} ${copy}
    COMMENT "Staging ${file}" VERBATIM)
  list(APPEND staged ${copy})
endforeach()
add_custom_target(gait_server_lua DEPENDS ${staged})
add_dependencies(gait_program gait_server_lua)
install(DIRECTORY ${folders} DESTINATION ${GAIT_LUA_LMOD_DIR}/gait COMPONENT server FILES_MATCHING PATTERN *.lua)

install(FILES ${PROJECT_SOURCE_DIR}/scripts/packaging/gait.service DESTINATION lib/systemd/system COMPONENT server)

set(annotations ${PROJECT_SOURCE_DIR}/scripts/gait/annotations/server.lua)
configure_file(${annotations} ${PROJECT_BINARY_DIR}/share/gait/annotations/server.lua COPYONLY)
install(FILES ${annotations} DESTINATION share/gait/annotations COMPONENT server)

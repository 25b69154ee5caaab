# The Lua module: gait.so for a stock interpreter, and gait_lua for a program to link. Neither links Lua itself.
pkg_check_modules(LUA REQUIRED lua5.4)

file(GLOB sources CONFIGURE_DEPENDS *.c client/*.c)
add_library(gait_lua_objects OBJECT ${sources})
target_include_directories(gait_lua_objects SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
target_include_directories(gait_lua_objects PRIVATE ${PROJECT_SOURCE_DIR}/core) # for level/encoding.h
target_link_libraries(gait_lua_objects PRIVATE gait_client_static gait_level)
# A method is mostly calls into Lua, so the jump that each would take through the PLT shows.
target_compile_options(gait_lua_objects PRIVATE -fno-plt)

add_library(gait_lua STATIC $<TARGET_OBJECTS:gait_lua_objects>)
target_include_directories(gait_lua SYSTEM PUBLIC ${LUA_INCLUDE_DIRS})
target_include_directories(gait_lua PUBLIC .. ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(gait_lua PUBLIC gait_client_static gait_level gait_nav m)

add_library(gait_lua_module MODULE $<TARGET_OBJECTS:gait_lua_objects>)
target_link_libraries(gait_lua_module PRIVATE gait_client_static gait_level gait_nav m)
# It stays loaded because a world that a finalizer makes as Lua closes is never collected, and may have threads.
target_link_options(gait_lua_module PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_target_properties(gait_lua_module PROPERTIES
  OUTPUT_NAME gait PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${GAIT_LUA_CMOD_DIR})
install(TARGETS gait_lua_module LIBRARY DESTINATION ${GAIT_LUA_CMOD_DIR} COMPONENT lua)

foreach(name client gait host parameters)
  set(annotations ${PROJECT_SOURCE_DIR}/scripts/gait/annotations/${name}.lua)
  configure_file(${annotations} ${PROJECT_BINARY_DIR}/share/gait/annotations/${name}.lua COPYONLY)
  install(FILES ${annotations} DESTINATION share/gait/annotations COMPONENT lua)
endforeach()

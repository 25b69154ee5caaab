# Both ends of a player's connection over UDP. It uses only the types of libgait, and no libuv or Lua.
pkg_check_modules(TRANSPORT REQUIRED IMPORTED_TARGET GLOBAL libenet libsodium)

add_library(gait_transport STATIC channel.c link.c noise.c udp_server.c)
target_compile_definitions(gait_transport PRIVATE _GNU_SOURCE)
target_include_directories(gait_transport PUBLIC . ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(gait_transport PUBLIC PkgConfig::TRANSPORT m)

pkg_check_modules(WEBSOCKETS REQUIRED IMPORTED_TARGET GLOBAL libwebsockets)
target_sources(gait_server PRIVATE json_client.c json_value.c network.c pawn_members.c seat.c secrets.c websocket.c)
target_link_libraries(gait_server PUBLIC gait_transport PRIVATE PkgConfig::WEBSOCKETS)

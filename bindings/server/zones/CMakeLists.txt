pkg_check_modules(NATS REQUIRED IMPORTED_TARGET GLOBAL libnats)
target_sources(gait_server PRIVATE nats.c region.c)
target_link_libraries(gait_server PRIVATE PkgConfig::NATS)

# Recordings, and what the program's Lua half needs to replay and rewind.
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
target_sources(gait_server PRIVATE
  bind_journal.c bind_recording.c paths.c recording_format.c recording_read.c recording_write.c)
target_link_libraries(gait_server PRIVATE PkgConfig::ZSTD)

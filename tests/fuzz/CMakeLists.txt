# gait_fuzz_target(NAME SOURCES... LIBRARIES...) makes fuzz_NAME from sources that define LLVMFuzzerTestOneInput.
# With GAIT_FUZZ it is a libFuzzer program: see ./run. Without, it is a test that runs the files in seeds/NAME.
function(gait_fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 FUZZ "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz_${name} ${FUZZ_SOURCES})
  target_compile_definitions(fuzz_${name} PRIVATE _GNU_SOURCE)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/core)
  target_link_libraries(fuzz_${name} PRIVATE ${FUZZ_LIBRARIES})
  if(GAIT_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE run_seeds.c)
  endif()
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/*)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${seeds})
  set_tests_properties(fuzz_${name} PROPERTIES ENVIRONMENT "${GAIT_TEST_ENVIRONMENT}")
endfunction()

foreach(format obj gltf)
  gait_fuzz_target(${format} SOURCES level.c LIBRARIES gait_level)
  target_compile_definitions(fuzz_${format} PRIVATE LEVEL_PATH="/nonexistent/level.${format}")
endforeach()

if(GAIT_LUA)
  pkg_check_modules(FUZZ_LUA REQUIRED IMPORTED_TARGET lua5.4)
  gait_fuzz_target(tuning SOURCES tuning.c LIBRARIES gait_lua PkgConfig::FUZZ_LUA)
endif()

if(TARGET gait_server)
  gait_fuzz_target(console SOURCES console.c LIBRARIES gait_server)
  target_compile_definitions(fuzz_console PRIVATE
    LUA_FILES="${PROJECT_SOURCE_DIR}/scripts" DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/console.lua")
  gait_fuzz_target(save SOURCES save.c LIBRARIES gait_server)
  target_compile_definitions(fuzz_save PRIVATE
    LUA_FILES="${PROJECT_SOURCE_DIR}/scripts" DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/save.lua")
  gait_fuzz_target(transport SOURCES transport.c LIBRARIES gait_transport)
  gait_fuzz_target(player_text SOURCES player_text.c LIBRARIES gait_server)
  target_compile_definitions(fuzz_player_text PRIVATE
    LUA_FILES="${PROJECT_SOURCE_DIR}/scripts" DRIVER="${CMAKE_CURRENT_SOURCE_DIR}/player_text.lua")
endif()

gait_fuzz_target(snapshot SOURCES snapshot.c LIBRARIES gait_static)
gait_fuzz_target(single_state SOURCES single_state.c LIBRARIES gait_static)
gait_fuzz_target(saved_pawn SOURCES saved_pawn.c LIBRARIES gait_static)

gait_fuzz_target(remote_pawns SOURCES remote_pawns.c LIBRARIES gait_static)
gait_fuzz_target(host SOURCES packets.c LIBRARIES gait_static)
gait_fuzz_target(client SOURCES packets.c LIBRARIES gait_static)
target_compile_definitions(fuzz_host PRIVATE FUZZ_HOST=1)
target_compile_definitions(fuzz_client PRIVATE FUZZ_HOST=0)

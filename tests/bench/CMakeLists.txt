add_library(bench_support STATIC bench.c)
target_compile_definitions(bench_support PUBLIC _GNU_SOURCE)
target_link_libraries(bench_support PUBLIC gait_level m)

foreach(name crowd casts)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_support)
endforeach()

add_executable(check_trace check_trace.c)
target_link_libraries(check_trace PRIVATE m)

add_custom_target(bench DEPENDS bench_casts bench_crowd check_trace empty gait_lua_module)

# No time is judged: this shows that the drivers run, and that no pawn of theirs overlaps or tunnels.
add_test(NAME bench COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --built ${PROJECT_BINARY_DIR} --without-peer --rounds 1
  --pawns 100 --only game,collide,crowd,far,rest,memory,triggers)
set_tests_properties(bench PROPERTIES LABELS unsanitized)

if(GAIT_SERVER)
  add_dependencies(bench gait_program)
  find_library(DETOUR_CROWD_LIBRARY DetourCrowd REQUIRED)
  add_executable(bench_paths paths/main.cpp paths/peer.cpp)
  set_target_properties(bench_paths PROPERTIES CXX_STANDARD 17)
  target_include_directories(bench_paths SYSTEM PRIVATE ${RECAST_INCLUDE_DIR})
  target_link_libraries(bench_paths PRIVATE gait_level gait_nav ${RECAST_LIBRARY} ${DETOUR_LIBRARY} ${DETOUR_CROWD_LIBRARY})
  add_test(NAME bench_paths COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/paths/run --built ${PROJECT_BINARY_DIR} --pairs 5 --pawns 40)
  set_tests_properties(bench_paths PROPERTIES LABELS unsanitized ENVIRONMENT GAIT_TEST_FILES=)
endif()

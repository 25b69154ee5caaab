# What the tests judge by. It shares no code with the core.
add_library(test_space STATIC support/oracle.c support/space.c)
target_include_directories(test_space PUBLIC .)
target_compile_definitions(test_space PUBLIC _GNU_SOURCE)
target_link_libraries(test_space PUBLIC gait_static m)

add_library(test_support STATIC support/bustle.c support/check.c support/scene.c)
target_link_libraries(test_support PUBLIC test_space PkgConfig::CMOCKA)

add_library(test_trials STATIC
  soak/designs.c soak/judge.c soak/judge_motion.c soak/judge_props.c soak/judge_stability.c soak/judge_solids.c soak/judge_stuck.c
  soak/model.c soak/run.c soak/driver.c soak/trial.c)
target_link_libraries(test_trials PUBLIC test_space)

foreach(name avoidance cast design determinism errors geometry memory past predict query rest route shape snapshot sort)
  add_executable(core_${name}_test ${name}_test.c)
  target_link_libraries(core_${name}_test PRIVATE test_support test_trials)
  add_test(NAME core_${name} COMMAND core_${name}_test)
endforeach()

add_executable(core_judge_test soak/judge_test.c)
target_link_libraries(core_judge_test PRIVATE test_support test_trials)
add_test(NAME core_judge COMMAND core_judge_test)

# These look inside the core. The others use its public API alone.
foreach(name cast geometry shape sort)
  target_include_directories(core_${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
endforeach()

target_link_options(core_memory_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)

add_test(NAME core_without_threads
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-without-threads ${CMAKE_CURRENT_BINARY_DIR}/without_threads)
set_tests_properties(core_without_threads PROPERTIES LABELS "slow;unsanitized")

add_executable(soak soak/generate_pawns.c soak/generate_world.c soak/main.c soak/shrink.c)
target_link_libraries(soak PRIVATE test_trials)
if(GAIT_LEVEL)
  target_compile_definitions(soak PRIVATE WITH_LEVELS)
  target_link_libraries(soak PRIVATE gait_level)
endif()

add_test(NAME core_layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers ${PROJECT_SOURCE_DIR}/core
  $<TARGET_OBJECTS:gait_objects> COMMAND_EXPAND_LISTS)

# Each is a fault that the soak once found, cut down with --shrink.
file(GLOB faults CONFIGURE_DEPENDS faults/*.case)
add_test(NAME core_faults COMMAND soak ${faults})

add_test(NAME core_soak COMMAND soak --ticks 2e6 --coverage)
add_test(NAME core_soak_crowds COMMAND soak --ticks 4e5 --pawns 150 --having crowds)
add_test(NAME core_soak_pushers COMMAND soak --ticks 2e5 --having pushers)

if(GAIT_LEVEL)
  add_test(NAME core_soak_levels COMMAND soak --levels --from 1000 --ticks 9e6)
  set_tests_properties(core_soak_levels PROPERTIES LABELS slow SKIP_RETURN_CODE 77)
endif()

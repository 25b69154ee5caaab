# What the tests judge by. It shares no code with the core.
add_library(test_space STATIC support/space.c support/oracle.c)
target_include_directories(test_space PUBLIC .)
target_compile_definitions(test_space PUBLIC _GNU_SOURCE)
target_link_libraries(test_space PUBLIC gait_static m)

add_library(test_support STATIC support/check.c)
target_link_libraries(test_support PUBLIC test_space PkgConfig::CMOCKA)

function(gait_core_test name)
  add_executable(core_${name}_test ${name}_test.c)
  target_link_libraries(core_${name}_test PRIVATE test_support)
  add_test(NAME core_${name} COMMAND core_${name}_test)
endfunction()

# These look inside the core. All others use its public API alone.
foreach(name cast geometry shape)
  gait_core_test(${name})
  target_include_directories(core_${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
endforeach()

add_executable(soak
  soak/invent_pawns.c soak/invent_world.c soak/judge.c soak/judge_motion.c soak/judge_poise.c soak/judge_solids.c
  soak/main.c soak/model.c soak/run.c soak/shrink.c soak/stage.c soak/trial.c)
target_link_libraries(soak PRIVATE test_space)
if(GAIT_LEVEL)
  target_compile_definitions(soak PRIVATE WITH_LEVELS)
  target_link_libraries(soak PRIVATE gait_level)
endif()

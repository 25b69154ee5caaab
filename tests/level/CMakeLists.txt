add_library(level_fixture STATIC fixture.c)
target_compile_definitions(level_fixture PUBLIC _GNU_SOURCE SAMPLES="${PROJECT_SOURCE_DIR}/tests/fuzz/seeds")
target_link_libraries(level_fixture PUBLIC gait_level PkgConfig::CMOCKA m)

foreach(name obj gltf rules compression samples)
  add_executable(level_${name}_test ${name}_test.c)
  target_link_libraries(level_${name}_test PRIVATE level_fixture)
  add_test(NAME level_${name} COMMAND level_${name}_test)
endforeach()
set_tests_properties(level_samples PROPERTIES SKIP_RETURN_CODE 77)

add_executable(load_bench load_bench.c)
target_include_directories(load_bench PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(load_bench PRIVATE gait_level m)

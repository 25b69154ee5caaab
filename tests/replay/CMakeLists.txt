add_subdirectory(scene)
add_test(NAME replay_pinned_hash COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_pin $<TARGET_FILE:pinned_scene>)

add_executable(journal_test journal_test.c)
target_link_libraries(journal_test PRIVATE fair PkgConfig::CMOCKA)
add_test(NAME replay_journal COMMAND journal_test)

add_executable(fields_test fields_test.c)
target_include_directories(fields_test PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(fields_test PRIVATE fair PkgConfig::CMOCKA)
add_test(NAME replay_fields COMMAND fields_test)

add_subdirectory(added_field)

if(NOT TARGET gait_server)
  return()
endif()

add_executable(recording_test recording_test.c)
target_link_libraries(recording_test PRIVATE fair gait_server PkgConfig::CMOCKA)
add_test(NAME replay_recording COMMAND recording_test)

# These drive the real program, with the harness of ../server.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "^test_(.*)\\.py$" "replay_\\1" name ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${GAIT_TEST_ENVIRONMENT};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/server")
endforeach()

add_executable(players_limits_test limits_test.c)
target_link_libraries(players_limits_test PRIVATE gait_transport test_support)
add_test(NAME players_limits COMMAND players_limits_test)

# These judge the server by other people's libraries, which Debian installs for its own Python only. Without
# python3-dissononce and python3-jwt they fail, and name the module that is missing.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "^test_(.*)\\.py$" "players_\\1" name ${suite})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${GAIT_TEST_ENVIRONMENT};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/server")
endforeach()

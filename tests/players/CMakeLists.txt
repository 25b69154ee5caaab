# These judge the server by other people's libraries, which Debian installs for its own Python only.
find_program(SYSTEM_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH)
execute_process(COMMAND ${SYSTEM_PYTHON} -c "import dissononce, jwt" RESULT_VARIABLE missing ERROR_QUIET)
if(missing)
  message(NOTICE "gait: the tests of players are left out, because they need python3-dissononce and python3-jwt")
  return()
endif()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "^test_(.*)\\.py$" "players_\\1" name ${suite})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest ${suite} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${GAIT_TEST_ENVIRONMENT};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/server")
endforeach()

# Each test_*.py drives real servers and a real nats-server, and is one test here.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
foreach(suite IN LISTS suites)
  string(REGEX REPLACE "^test_(.*)\\.py$" "zones_\\1" name ${suite})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${GAIT_TEST_ENVIRONMENT}")
endforeach()

# Each test_*.py joins the real server over real sockets.
foreach(name lua links engines recipes)
  add_test(NAME clients_${name} COMMAND Python3::Interpreter -B -m unittest test_${name}.py
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(clients_${name} PROPERTIES ENVIRONMENT "${GAIT_TEST_ENVIRONMENT}")
endforeach()

add_executable(enet_echo enet_echo.c)
target_link_libraries(enet_echo PRIVATE PkgConfig::TRANSPORT)

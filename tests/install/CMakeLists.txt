add_test(NAME install_built COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run built ${PROJECT_BINARY_DIR})
set_tests_properties(install_built PROPERTIES LABELS unsanitized)

foreach(way prefix fetch rock)
  add_test(NAME install_${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${way})
  set_tests_properties(install_${way} PROPERTIES LABELS slow)
endforeach()

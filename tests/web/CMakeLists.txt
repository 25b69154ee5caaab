foreach(suite IN ITEMS page editing touch players predicting server bundle client game tutorial zones)
  add_test(NAME web_${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${suite}.test.js)
  set_tests_properties(web_${suite} PROPERTIES ENVIRONMENT "${GAIT_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77
    RESOURCE_LOCK web_packages)
endforeach()
set_tests_properties(web_bundle web_client web_game web_tutorial web_page web_editing web_touch web_zones web_players
  web_predicting PROPERTIES LABELS unsanitized)

add_library(test_game STATIC game.c)
target_link_libraries(test_game PUBLIC test_support)

foreach(name moves platforms prediction replication)
  add_executable(net_${name}_test ${name}_test.c)
  target_link_libraries(net_${name}_test PRIVATE test_game)
  add_test(NAME net_${name} COMMAND net_${name}_test)
endforeach()

add_executable(net_cost cost.c)
target_link_libraries(net_cost PRIVATE test_space)

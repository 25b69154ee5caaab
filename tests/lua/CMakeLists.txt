set(interpreter ${LUA})
if(GAIT_SANITIZE)
  set(interpreter env LD_PRELOAD=${GAIT_PRELOAD} ${LUA})
endif()

function(gait_lua_test name)
  add_test(NAME lua.${name} COMMAND ${interpreter} ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(lua.${name} PROPERTIES ENVIRONMENT "${GAIT_TEST_ENVIRONMENT}")
endfunction()

foreach(scenarios walking reported_walking riding reported_riding floors bodies moves)
  gait_lua_test(acceptance.${scenarios} acceptance/${scenarios}.lua)
endforeach()

gait_lua_test(acceptance.reported_play acceptance/reported_play.lua)


foreach(rate 20 60 144)
  gait_lua_test(play.${rate} ${BUSTED} --lpath=./?.lua play)
  set_property(TEST lua.play.${rate} APPEND PROPERTY ENVIRONMENT GAIT_TICK_RATE=${rate})
endforeach()

# These promise the same at the lowest tick rate.
gait_lua_test(play.10 ${BUSTED} --lpath=./?.lua play/velocity_spec.lua play/pushing_spec.lua play/volumes_spec.lua)
set_property(TEST lua.play.10 APPEND PROPERTY ENVIRONMENT GAIT_TICK_RATE=10)

file(GLOB specs RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_spec.lua)
if(NOT GAIT_SERVER)
  list(REMOVE_ITEM specs examples_spec.lua)
endif()
foreach(spec IN LISTS specs)
  string(REPLACE _spec.lua "" name ${spec})
  gait_lua_test(${name} ${BUSTED} --lpath=./?.lua ${spec})
endforeach()

add_library(empty MODULE bench/empty.c)
target_include_directories(empty SYSTEM PRIVATE $<TARGET_PROPERTY:gait_lua,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(empty PROPERTIES PREFIX "")
gait_lua_test(steering_bench bench/steering.lua 1000 3)
set_property(TEST lua.steering_bench APPEND PROPERTY ENVIRONMENT GAIT_BUILD=${PROJECT_BINARY_DIR})

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

if(GAIT_SANITIZE AND GAIT_LUA)
  # A stock lua5.4 is built without the sanitizer, whose library has to come first.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
    OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
  # It intercepts C++ exceptions, and finds the real function only if that library is there from the start too.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.so
    OUTPUT_VARIABLE cxx_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(GAIT_PRELOAD ${asan}:${cxx_runtime})
endif()

# Lets a stock lua5.4, or busted, load the module of this build. Give it as a test's ENVIRONMENT.
set(GAIT_TEST_ENVIRONMENT
  "GAIT=${PROJECT_BINARY_DIR}/bin/gait"
  "GAIT_PRELOAD=${GAIT_PRELOAD}"
  "LUA_CPATH_5_4=${PROJECT_BINARY_DIR}/${GAIT_LUA_CMOD_DIR}/?.so\;\;"
  "LUA_PATH_5_4=${PROJECT_BINARY_DIR}/${GAIT_LUA_LMOD_DIR}/?.lua\;${PROJECT_BINARY_DIR}/${GAIT_LUA_LMOD_DIR}/?/init.lua\;\;")

add_subdirectory(core)
add_subdirectory(net)
add_subdirectory(replay)
if(GAIT_LEVEL)
  add_subdirectory(level)
  add_subdirectory(fuzz)
endif()
if(GAIT_LUA)
  add_subdirectory(lua)
  add_subdirectory(bench)
endif()
if(GAIT_SERVER)
  add_subdirectory(server)
  add_subdirectory(players)
  add_subdirectory(clients)
  add_subdirectory(zones)
  add_subdirectory(install)
endif()
if(GAIT_SERVER AND GAIT_VIEW)
  add_subdirectory(web)
endif()

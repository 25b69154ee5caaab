pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# Lets a stock lua5.4, or busted, load the module of this build. Give it as a test's ENVIRONMENT.
set(GAIT_TEST_ENVIRONMENT
  "GAIT=${PROJECT_BINARY_DIR}/bin/gait"
  "LUA_CPATH_5_4=${PROJECT_BINARY_DIR}/${GAIT_LUA_CMOD_DIR}/?.so\;\;"
  "LUA_PATH_5_4=${PROJECT_BINARY_DIR}/${GAIT_LUA_LMOD_DIR}/?.lua\;${PROJECT_BINARY_DIR}/${GAIT_LUA_LMOD_DIR}/?/init.lua\;\;")

function(gait_test_folder folder wanted)
  if(wanted AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endfunction()

gait_test_folder(core ON)
gait_test_folder(level ${GAIT_LEVEL})
gait_test_folder(fuzz ${GAIT_LEVEL})
gait_test_folder(lua ${GAIT_LUA})
gait_test_folder(server ${GAIT_SERVER})
gait_test_folder(install ${GAIT_SERVER})
gait_test_folder(replay ON)
gait_test_folder(bench ${GAIT_LUA})

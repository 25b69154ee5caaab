# The viewer's page. A build never fails for want of it: see bundle.cmake.
set(page ${PROJECT_BINARY_DIR}/share/gait/view)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)

# After a failure there is no index.html, so the next build tries again.
add_custom_command(OUTPUT ${page}/index.html
  DEPENDS ${sources} bundle.cmake bundle.mjs package.json package-lock.json
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/npm -DPAGE=${page}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  COMMENT "Bundling the viewer's page" VERBATIM)
add_custom_target(gait_page ALL DEPENDS ${page}/index.html)
file(MAKE_DIRECTORY ${page})
install(DIRECTORY ${page} DESTINATION share/gait COMPONENT server)

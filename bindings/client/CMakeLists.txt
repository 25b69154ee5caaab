# The client with a connection: gait_client_static for the Lua module, and libgait-client for engines.
add_library(gait_client_objects OBJECT connection.c)
target_include_directories(gait_client_objects PRIVATE include)
target_link_libraries(gait_client_objects PRIVATE gait_transport)

add_library(gait_client_static STATIC $<TARGET_OBJECTS:gait_client_objects>)
target_include_directories(gait_client_static PUBLIC include)
target_link_libraries(gait_client_static PUBLIC gait_static PRIVATE gait_transport)

add_library(gait_client SHARED $<TARGET_OBJECTS:gait_client_objects>)
target_include_directories(gait_client PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(gait_client PUBLIC gait PRIVATE gait_transport)
set_target_properties(gait_client PROPERTIES OUTPUT_NAME gait-client EXPORT_NAME client INSTALL_RPATH $ORIGIN)
add_library(gait::client ALIAS gait_client)

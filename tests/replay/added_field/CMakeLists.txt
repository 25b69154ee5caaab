# Builds the core a second time with one more member in PawnState, ahead of all others, and one more row in the table of
# fields. ./check then shows that this changes nothing for older files.
set(core ${PROJECT_SOURCE_DIR}/core)

function(patch file old new)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${core}/${file})
  file(READ ${core}/${file} text)
  string(REPLACE "${old}" "${new}" patched "${text}")
  if("${patched}" STREQUAL "${text}")
    message(FATAL_ERROR "core/${file} no longer has the text that ${CMAKE_CURRENT_LIST_FILE} replaces: ${old}")
  endif()
  file(CONFIGURE OUTPUT core/${file} CONTENT "@patched@" @ONLY)
endfunction()

patch(movement/state.h "typedef struct PawnState {" "typedef struct PawnState { double stamina;")
patch(store/fields.c "};\n\nconst size_t FIELD_COUNT"
  "PAWN(9999, stamina, TYPE_F64, ESSENTIAL, 100)};\n\nconst size_t FIELD_COUNT")

get_target_property(sources gait_objects SOURCES)
list(FILTER sources EXCLUDE REGEX "store/fields\\.c$")
list(TRANSFORM sources PREPEND ${core}/ REGEX "^[^/]")
set_source_files_properties(${core}/collision/kernels_avx2.c ${core}/support/checksum_avx2.c
  PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")

add_executable(open_with_added_field EXCLUDE_FROM_ALL
  open.c ${sources} ${CMAKE_CURRENT_BINARY_DIR}/core/store/fields.c)
target_include_directories(open_with_added_field PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/core $<TARGET_PROPERTY:gait_objects,INCLUDE_DIRECTORIES>)
target_compile_definitions(open_with_added_field PRIVATE $<TARGET_PROPERTY:gait_objects,COMPILE_DEFINITIONS>)
target_compile_options(open_with_added_field PRIVATE -O0 -g0 -Wno-psabi)
# Otherwise clang-tidy would check each file of the core twice.
set_target_properties(open_with_added_field PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
find_package(Threads REQUIRED)
target_link_libraries(open_with_added_field PRIVATE m Threads::Threads)

add_executable(open_as_is open.c)
target_link_libraries(open_as_is PRIVATE gait_static)

# The second core takes long to compile, so only a run of the slow tests builds it.
add_test(NAME replay_added_field_build
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target open_with_added_field)
add_test(NAME replay_added_field
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:open_as_is> $<TARGET_FILE:open_with_added_field>)
set_tests_properties(replay_added_field_build PROPERTIES LABELS slow FIXTURES_SETUP added_field)
set_tests_properties(replay_added_field PROPERTIES LABELS slow FIXTURES_REQUIRED added_field)

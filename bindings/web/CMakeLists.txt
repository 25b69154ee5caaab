# The viewer's page. A build never fails for want of it: see bundle.cmake.
set(page ${PROJECT_BINARY_DIR}/share/gait/view)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* ../wasm/src/*)

# After a failure there is no index.html, so the next build tries again.
add_custom_command(OUTPUT ${page}/index.html
  DEPENDS ${sources} bundle.cmake bundle.mjs package.json package-lock.json
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/npm -DPAGE=${page}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  COMMENT "Bundling the viewer's page" VERBATIM)
add_custom_target(gait_page ALL DEPENDS ${page}/index.html)

# The game's page also needs the client as WebAssembly, and is left out without a compiler for that.
find_program(GAIT_WASM_CLANG clang)
find_program(GAIT_WASM_LINKER wasm-ld)
find_file(GAIT_WASI_LIBC wasm32-wasi/libc.a PATHS /usr/lib)
file(GLOB wasm_builtins /usr/lib/llvm-*/lib/clang/*/lib/wasi/libclang_rt.builtins-wasm32.a)
if(GAIT_WASM_CLANG AND GAIT_WASM_LINKER AND GAIT_WASI_LIBC AND wasm_builtins AND NOT GAIT_SANITIZE)
  file(GLOB_RECURSE wasm_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/*.[ch])
  set(wasm ${PROJECT_BINARY_DIR}/share/gait/wasm/gait.wasm)
  add_custom_command(OUTPUT ${wasm} DEPENDS ${wasm_sources} ../wasm/exports.c ../wasm/CMakeLists.txt
    COMMAND ${PROJECT_SOURCE_DIR}/bindings/wasm/build ${PROJECT_BINARY_DIR}/wasm
    COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/wasm/gait.wasm ${wasm}
    COMMENT "Compiling the client to WebAssembly" VERBATIM)
  add_custom_target(gait_wasm ALL DEPENDS ${wasm})
  install(FILES ${wasm} DESTINATION share/gait/wasm COMPONENT server)
elseif(NOT GAIT_SANITIZE)
  message(NOTICE "gait: the game's page is left out, because it needs clang, lld, wasi-libc and libclang-rt-dev-wasm32")
endif()

file(MAKE_DIRECTORY ${page})
install(DIRECTORY ${page} DESTINATION share/gait COMPONENT server)

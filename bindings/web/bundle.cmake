# Bundles the page in SOURCE into PAGE, with npm's packages in WORK. Whatever goes wrong, it succeeds: it leaves the
# reason in PAGE/missing.txt, for `--view` to tell.
cmake_minimum_required(VERSION 3.21)

macro(give_up reason)
  file(REMOVE_RECURSE ${PAGE})
  file(WRITE ${PAGE}/missing.txt "${reason}\n")
  message(NOTICE "gait: the viewer is left out, because ${reason}")
  return()
endmacro()

# npm notices a registry that is out of reach by itself. This time limit has to leave room for a slow or busy machine.
macro(run_or_give_up reason)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} TIMEOUT 900
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    message(NOTICE "${output}")
    give_up("${reason}")
  endif()
endmacro()

find_program(node NAMES node nodejs)
find_program(npm npm)
if(NOT node OR NOT npm)
  give_up("Node or npm is missing; install nodejs and npm, and build again")
endif()

file(SHA256 ${SOURCE}/package-lock.json lock)
set(installed ${WORK}/node_modules/.lock-${lock})
file(COPY ${SOURCE}/package.json ${SOURCE}/package-lock.json ${SOURCE}/bundle.mjs DESTINATION ${WORK})
if(NOT EXISTS ${installed})
  run_or_give_up("npm could not install three.js; build again with the npm registry in reach"
    ${npm} ci --omit=dev --ignore-scripts --no-audit --no-fund --no-update-notifier --prefer-offline --fetch-retries=0
    --fetch-timeout=30000)
  file(MAKE_DIRECTORY ${installed})
endif()

file(REMOVE_RECURSE ${PAGE})
run_or_give_up("it could not be bundled; it needs Node 18 or later" ${node} bundle.mjs ${SOURCE}/src ${PAGE})

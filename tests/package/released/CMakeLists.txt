# Stands for the users of weft 0.1.0. What they have is in frozen/, and never changes:
#
#   examples/      that release's docs/examples
#   flags.txt      from its --help pages: COMMAND [NAMES [VALUE] [REQUIRED]], where "every" is each command
#   tests.txt      from its list of tests: TEST DEVICE ALGORITHMS [TYPES]
#   results.json   what its `weft run --json` wrote

weft_add_package_test(Released.ExamplesBuild build_examples.cmake)
set_tests_properties(Package.Released.ExamplesBuild PROPERTIES
  FIXTURES_REQUIRED installation FIXTURES_SETUP released_examples)

# Further arguments are the fixtures that the part requires.
function(weft_add_released_test part)
  add_test(NAME Package.Released.${part}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/released_test.sh" ${part} "${installation}/${CMAKE_INSTALL_BINDIR}/weft"
            "${CMAKE_CURRENT_BINARY_DIR}/Released.ExamplesBuild" $<BOOL:${WEFT_HAS_CUDA}>)
  set_tests_properties(Package.Released.${part} PROPERTIES FIXTURES_REQUIRED "${ARGN}" SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

weft_add_released_test(unchanged)
foreach(part IN ITEMS examples gpu_examples plugin flags)
  weft_add_released_test(${part} installation released_examples)
endforeach()
foreach(part IN ITEMS tests commands results)
  weft_add_released_test(${part} installation)
endforeach()

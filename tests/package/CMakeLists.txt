find_program(WEFT_CLANG NAMES clang++-22 clang++-19)
set(installation "${CMAKE_CURRENT_BINARY_DIR}/installation")

function(weft_add_package_test name script)
  add_test(NAME Package.${name}
    COMMAND "${CMAKE_COMMAND}"
      "-DSOURCE=${PROJECT_SOURCE_DIR}"
      "-DBUILD=${PROJECT_BINARY_DIR}"
      "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}"
      "-DINSTALLATION=${installation}"
      -P "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
  set_tests_properties(Package.${name} PROPERTIES TIMEOUT 900)
endfunction()

weft_add_package_test(InstallsAProgramThatRunsOnceMoved install.cmake)
set_tests_properties(Package.InstallsAProgramThatRunsOnceMoved PROPERTIES FIXTURES_SETUP installation)
weft_add_package_test(InstallsAndServesAConsumer install_and_use.cmake)
set_tests_properties(Package.InstallsAndServesAConsumer PROPERTIES FIXTURES_REQUIRED installation)
weft_add_package_test(LibrariesLoadAndExportNoMoreThanTheyShould lean_libraries.cmake)
set_tests_properties(Package.LibrariesLoadAndExportNoMoreThanTheyShould PROPERTIES FIXTURES_REQUIRED installation)
weft_add_package_test(MakesPackagesThatRun pack_and_unpack.cmake)
weft_add_package_test(BuildsAsASubprojectWithNoCudaAndNoIspc fetch_and_use.cmake)
weft_add_package_test(FitsTheArchitecturesToTheToolkit architectures.cmake)

add_test(NAME Package.SetUpInstallsOnlyWhatIsMissing
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh" "${PROJECT_SOURCE_DIR}")
set_tests_properties(Package.SetUpInstallsOnlyWhatIsMissing PROPERTIES TIMEOUT 300)

add_subdirectory(released)

add_test(NAME Package.InstallsAndServesAConsumer
  COMMAND "${CMAKE_COMMAND}"
    "-DBUILD=${PROJECT_BINARY_DIR}"
    "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch"
    "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DBINDIR=${CMAKE_INSTALL_BINDIR}"
    "-DHAS_CUDA=${WEFT_HAS_CUDA}"
    "-DCUDA_BIN=${CUDAToolkit_BIN_DIR}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/install_and_use.cmake")
add_test(NAME Package.SetUpInstallsOnlyWhatIsMissing
  COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/setup_test.sh" "${PROJECT_SOURCE_DIR}")
set_tests_properties(Package.InstallsAndServesAConsumer Package.SetUpInstallsOnlyWhatIsMissing PROPERTIES TIMEOUT 300)

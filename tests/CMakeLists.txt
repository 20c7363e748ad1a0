# Each tests/AREA/NAME_test.c becomes the executable tests/AREA_NAME_test and the ctest test AREA/NAME. The other .c
# files in its folder are its helpers. A folder that has a CMakeLists.txt of its own is left to that.
find_package(PkgConfig REQUIRED)
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(graft_test_support STATIC ${sources})
target_include_directories(graft_test_support PUBLIC .)
target_compile_options(graft_test_support PUBLIC ${GRAFT_WARNINGS})
target_compile_definitions(graft_test_support PUBLIC GRAFT_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                                     GRAFT_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(graft_test_support PUBLIC graft_bridge PkgConfig::CMOCKA)

add_custom_target(quick_tests) # what `scripts/test --quick` builds

function(graft_add_test_area area)
  file(GLOB tests CONFIGURE_DEPENDS "${area}/*_test.c")
  file(GLOB helpers CONFIGURE_DEPENDS "${area}/*.c")
  list(REMOVE_ITEM helpers ${tests})
  set(library graft_test_support)
  if(helpers)
    set(library "${area}_test_helpers")
    add_library("${library}" STATIC ${helpers})
    target_link_libraries("${library}" PUBLIC graft_test_support)
  endif()

  foreach(source IN LISTS tests)
    string(REGEX REPLACE "^.*/(.*)_test\\.c$" "\\1" name "${source}")
    set(target "${area}_${name}_test")
    add_executable("${target}" "${source}")
    target_link_libraries("${target}" PRIVATE "${library}")
    if(NOT area STREQUAL "unit" OR name MATCHES "^(pairing|setup)$") # these two ask the front end, which graft runs
      add_dependencies("${target}" graft_cli)
    endif()
    if(area MATCHES "^(unit|smoke)$")
      add_dependencies(quick_tests "${target}")
    endif()
    add_test(NAME "${area}/${name}" COMMAND "${target}")
    set_tests_properties("${area}/${name}" PROPERTIES TIMEOUT 900 LABELS "${area}")
  endforeach()
endfunction()

file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS */*_test.c */CMakeLists.txt)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${area}/CMakeLists.txt")
    add_subdirectory("${area}")
  else()
    graft_add_test_area("${area}")
  endif()
endforeach()

if(GRAFT_FUZZ)
  add_executable(fuzzer fuzz/fuzzer.c)
  target_link_libraries(fuzzer PRIVATE fuzz_test_helpers)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzer graft_runtime) # a session doesn't start without it
endif()

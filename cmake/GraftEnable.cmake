# graft_enable(TARGET...) makes targets reloadable in the configurations that GRAFT_CONFIGURATIONS names. In the others,
# and with a compiler or system that Graft doesn't support, they get GRAFT_DISABLED and the headers, and nothing else.
#
# It sets properties instead of calling target_link_libraries(), whose two signatures can't be mixed on one target.
# What it hands on to dependents is for the build tree only, so a game's exported targets don't mention Graft.
include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Graft needs CMake 3.20 or later. With this one, add the output of `graft flags` by hand.")
endif()
cmake_policy(VERSION 3.20)

set(GRAFT_CONFIGURATIONS Debug CACHE STRING "The configurations that Graft can reload: a list, or ALL")
set(GRAFT_LINKER "" CACHE STRING "gold or mold, if the build picks that linker by other means than -fuse-ld")

function(_graft_is_supported result)
  set(supported FALSE)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$"
     AND NOT CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(supported TRUE)
  endif()
  foreach(language C CXX)
    set(id "${CMAKE_${language}_COMPILER_ID}")
    set(version "${CMAKE_${language}_COMPILER_VERSION}")
    if(id AND NOT (id MATCHES "^GNU$" AND version VERSION_GREATER_EQUAL 8)
       AND NOT (id MATCHES "^Clang$" AND version VERSION_GREATER_EQUAL 10))
      set(supported FALSE)
    endif()
  endforeach()
  set(${result} ${supported} PARENT_SCOPE)
endfunction()

# A generator expression that is 1 in the reloadable configurations.
function(_graft_condition result)
  _graft_is_supported(supported)
  if(NOT supported OR NOT TARGET Graft::runtime OR NOT GRAFT_CONFIGURATIONS)
    set(${result} 0 PARENT_SCOPE)
  elseif(GRAFT_CONFIGURATIONS STREQUAL "ALL")
    set(${result} 1 PARENT_SCOPE)
  else()
    list(JOIN GRAFT_CONFIGURATIONS "," names)
    set(${result} "$<CONFIG:${names}>" PARENT_SCOPE)
  endif()
endfunction()

# g++ before 13 needs help to link: see patchable-entries.specs.
function(_graft_link_help result)
  get_property(folder GLOBAL PROPERTY GRAFT_SPECS_FOLDER)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 OR GRAFT_LINKER MATCHES "^mold$")
    set(${result} "" PARENT_SCOPE)
  elseif(GRAFT_LINKER MATCHES "^gold$")
    set(${result} "LINKER:--gc-sections" PARENT_SCOPE)
  else()
    set(${result} "-B${folder}/" -specs=patchable-entries.specs PARENT_SCOPE)
  endif()
endfunction()

function(_graft_explain)
  _graft_is_supported(supported)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  string(TOUPPER "${GRAFT_CONFIGURATIONS}" reloadable)
  if(NOT supported)
    message(STATUS "Graft: reloading is off; it needs Linux on x86-64, and gcc 8 or clang 10 or later")
  elseif(NOT CMAKE_CONFIGURATION_TYPES AND NOT reloadable STREQUAL "ALL" AND NOT configuration IN_LIST reloadable)
    message(STATUS "Graft: reloading is off for the build type '${CMAKE_BUILD_TYPE}'; "
                   "use -DCMAKE_BUILD_TYPE=Debug or set GRAFT_CONFIGURATIONS")
  endif()
endfunction()

function(_graft_add_public target property value)
  set_property(TARGET ${target} APPEND PROPERTY ${property} "${value}")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_${property} "$<BUILD_INTERFACE:${value}>")
endfunction()

function(_graft_enable_target target)
  _graft_condition(on)
  get_target_property(headers Graft::headers INTERFACE_INCLUDE_DIRECTORIES)
  _graft_add_public(${target} INCLUDE_DIRECTORIES "${headers}")
  _graft_add_public(${target} COMPILE_DEFINITIONS "$<$<NOT:${on}>:GRAFT_DISABLED>")
  if(on STREQUAL "0")
    return()
  endif()

  set(c_or_cxx "$<AND:${on},$<COMPILE_LANGUAGE:C,CXX>>")
  set(clang "$<AND:${on},$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>>")
  set(recent "$<OR:$<VERSION_GREATER_EQUAL:$<C_COMPILER_VERSION>,17>,$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,17>>")
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS
               "$<${c_or_cxx}:-g>" "$<${c_or_cxx}:-fpatchable-function-entry=16$<COMMA>14>"
               "$<${c_or_cxx}:-falign-functions=16>" "$<${clang}:-fstandalone-debug>"
               "$<$<AND:${clang},${recent}>:-fkeep-persistent-storage-variables>")
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)

  # The runtime comes first, so that its frame boundaries stand in front of SDL's and GLFW's.
  set(runtime "$<BUILD_INTERFACE:$<${on}:Graft::runtime>>")
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    get_property(libraries TARGET ${target} PROPERTY ${property})
    set_property(TARGET ${target} PROPERTY ${property} "${runtime}" ${libraries})
  endforeach()
  _graft_link_help(options)
  foreach(option IN LISTS options)
    _graft_add_public(${target} LINK_OPTIONS "$<$<AND:${on},$<LINK_LANG_AND_ID:CXX,GNU>>:${option}>")
  endforeach()
endfunction()

function(graft_enable)
  if(NOT ARGN)
    message(FATAL_ERROR "graft_enable() needs the name of a target.")
  endif()
  get_property(called GLOBAL PROPERTY GRAFT_ENABLE_CALLED)
  if(NOT called)
    set_property(GLOBAL PROPERTY GRAFT_ENABLE_CALLED TRUE)
    _graft_explain()
  endif()

  foreach(target IN LISTS ARGN)
    if(NOT TARGET ${target})
      message(FATAL_ERROR "graft_enable(): there is no target '${target}'. Call it after add_executable() or "
                          "add_library().")
    endif()
    get_target_property(original ${target} ALIASED_TARGET)
    if(original)
      set(target ${original})
    endif()
    get_target_property(type ${target} TYPE)
    get_target_property(imported ${target} IMPORTED)
    if(imported OR type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      message(FATAL_ERROR "graft_enable(): this project compiles no source for '${target}'. Name the targets that "
                          "use it instead.")
    endif()
    get_target_property(enabled ${target} GRAFT_ENABLED)
    if(NOT enabled)
      set_property(TARGET ${target} PROPERTY GRAFT_ENABLED TRUE)
      _graft_enable_target(${target})
    endif()
  endforeach()
endfunction()

# Declares the targets Graft::headers and, unless `runtime` is empty, Graft::runtime.
function(_graft_import headers specs_folder runtime)
  set_property(GLOBAL PROPERTY GRAFT_SPECS_FOLDER "${specs_folder}")
  add_library(Graft::headers INTERFACE IMPORTED GLOBAL)
  set_property(TARGET Graft::headers PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${headers}")
  if(runtime)
    add_library(Graft::runtime SHARED IMPORTED GLOBAL)
    set_target_properties(Graft::runtime PROPERTIES IMPORTED_LOCATION "${runtime}" IMPORTED_SONAME libgraft.so
                                                    INTERFACE_LINK_LIBRARIES "Graft::headers;-pthread")
  endif()
endfunction()

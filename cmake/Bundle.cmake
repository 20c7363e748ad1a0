# The component `bundle`: copies the libraries that `program` needs, other than C's and C++'s, to lib/graft, so that the
# installation runs on a machine that lacks them. Their licences go along where dpkg knows them.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|util|stdc\\+\\+|gcc_s)\\.so")

foreach(library IN LISTS libraries)
  # A .vsix is a zip file, which keeps no links: each library is a plain file with the name that it is loaded by.
  get_filename_component(name "${library}" NAME)
  get_filename_component(original "${library}" REALPATH)
  file(INSTALL "${original}" DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/graft" RENAME "${name}" TYPE FILE)

  get_filename_component(original_name "${original}" NAME)
  execute_process(COMMAND dpkg-query --search "*/${original_name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owner}")
  get_filename_component(licence "/usr/share/doc/${package}/copyright" REALPATH)
  if(package AND EXISTS "${licence}")
    file(INSTALL "${licence}" DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/graft/bundled" RENAME "${package}"
         TYPE FILE)
  else()
    message(WARNING "The licence of ${name} was not found. Add it before you distribute this bundle.")
  endif()
endforeach()

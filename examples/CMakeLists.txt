# With the tests, each example is built and run; without them, it is built on request.
function(add_example name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  argand_configure(${name})
  target_link_libraries(${name} PRIVATE argand::argand)
  if(BUILD_TESTING)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL OFF)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
  endif()
endfunction()

add_example(make_bursts bursts_250k.cs16)
add_example(recover_blocks)
add_example(find_direction)

cmake_minimum_required(VERSION 3.20)
project(my-compiler NONE)
enable_testing()

# In your project this is $<TARGET_FILE:my-opt>.
find_program(MY_OPT mlir-opt-22 REQUIRED)

find_program(LOOPCHECK loopcheck REQUIRED)
set(LOOPCHECK_COMMAND
  ${LOOPCHECK} check ${PROJECT_SOURCE_DIR}/test --run-lines --allow-inconclusive
  --junit ${PROJECT_BINARY_DIR}/loopcheck.xml -- ${MY_OPT})
add_custom_target(check-loopcheck COMMAND ${LOOPCHECK_COMMAND} USES_TERMINAL VERBATIM)
add_test(NAME loopcheck COMMAND ${LOOPCHECK_COMMAND})

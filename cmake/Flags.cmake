option(PGOKIT_WERROR "Treat compiler warnings as errors" OFF)
set(PGOKIT_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# Fused multiply-add would change the last bit of results that must equal LLVM's.
add_compile_options(-ffp-contract=off -ffunction-sections -Wall -Wextra -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes;-Wvla>")
add_link_options(LINKER:--as-needed,--gc-sections)

if(PGOKIT_WERROR)
  add_compile_options(-Werror)
endif()
if(PGOKIT_SANITIZE)
  add_compile_options(-fsanitize=${PGOKIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PGOKIT_SANITIZE})
endif()

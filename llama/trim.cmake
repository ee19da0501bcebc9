# CMake reads this at the start of llama-cpp-python's project. It leaves out what docdelta never loads.

# These plain variables hide the cached ones, which that project forces on.
set(LLAMA_BUILD_COMMON OFF)
set(LLAVA_BUILD OFF)

# The target `llama` only plans the work. The arithmetic is in ggml, which stays fully optimized.
function(docdelta_compile_llama_quickly)
    if(NOT TARGET llama)
        return()
    endif()
    set_target_properties(vendor-hash PROPERTIES EXCLUDE_FROM_ALL ON)
    if(MSVC)
        return()
    endif()
    target_compile_options(llama PRIVATE -O1)
    target_precompile_headers(
        llama PRIVATE
        <algorithm> <array> <cmath> <functional> <map> <memory> <set> <sstream> <stdexcept> <string>
        <unordered_map> <unordered_set> <vector>
    )
    # This file is only tables, and the slowest of all to optimize.
    set_source_files_properties(
        vendor/llama.cpp/src/unicode-data.cpp TARGET_DIRECTORY llama
        PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON
    )
endfunction()
cmake_language(DEFER CALL docdelta_compile_llama_quickly)

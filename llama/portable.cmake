# The trimmed compile for a wheel that others will install. It assumes nothing about the machine that builds it.
include("${CMAKE_CURRENT_LIST_DIR}/trim.cmake")

# The least that it needs is AVX2 on x86, as LanceDB does; an M1 on a Mac; and ARMv8.0 on other Arm processors.
set(GGML_NATIVE OFF)
set(docdelta_avx2 SSE42 AVX F16C FMA AVX2 BMI2)
foreach(instructions IN LISTS docdelta_avx2)
    set(GGML_${instructions} ON)
endforeach()

# docdelta gives each context one thread, so the wheel need not bring an OpenMP runtime.
set(GGML_OPENMP OFF)

# llama.cpp's licence asks to travel with its binaries.
install(FILES vendor/llama.cpp/LICENSE DESTINATION "${SKBUILD_PLATLIB_DIR}/llama_cpp/lib")

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

# On Linux each kind of processor has a backend of its own, and indexer/embedding/engine.py loads the best that
# runs. If none does, it gets the plain backend, which needs only that least.
set(GGML_BACKEND_DL ON)

# ggml's own list has nothing for an Arm processor with i8mm and no SVE, and much that is older than AVX2.
function(docdelta_add_backends)
    set(GGML_CPU_ALL_VARIANTS ON)
    if(GGML_SYSTEM_ARCH STREQUAL "ARM")
        ggml_add_cpu_backend_variant(dotprod DOTPROD FP16_VECTOR_ARITHMETIC)
        ggml_add_cpu_backend_variant(i8mm DOTPROD FP16_VECTOR_ARITHMETIC MATMUL_INT8)
    elseif(GGML_SYSTEM_ARCH STREQUAL "x86")
        ggml_add_cpu_backend_variant(avxvnni ${docdelta_avx2} AVX_VNNI)
        ggml_add_cpu_backend_variant(avx512 ${docdelta_avx2} AVX512)
        ggml_add_cpu_backend_variant(avx512vnni ${docdelta_avx2} AVX512 AVX512_VNNI)
    endif()
endfunction()

# A backend can only be added in the directory ggml/src, which has no hook. It is the one that reads this variable.
function(docdelta_wait_for_ggml variable)
    get_property(waiting GLOBAL PROPERTY docdelta_waiting)
    if(NOT waiting AND CMAKE_CURRENT_SOURCE_DIR MATCHES "/ggml/src$")
        set_property(GLOBAL PROPERTY docdelta_waiting ON)
        cmake_language(DEFER CALL docdelta_add_backends)
    endif()
endfunction()
variable_watch(GGML_CPU_ALL_VARIANTS docdelta_wait_for_ggml)

function(docdelta_install_backends)
    foreach(backend IN LISTS GGML_AVAILABLE_BACKENDS)
        llama_cpp_python_install_target(${backend})
    endforeach()
endfunction()
cmake_language(DEFER CALL docdelta_install_backends)

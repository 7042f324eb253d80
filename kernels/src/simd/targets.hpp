#pragma once

// The marks of functions that use one instruction set. Call them only where best_instruction_set() allows.
#define WEFT_TARGET_AVX2 __attribute__((target("avx2,fma,bmi2")))
#define WEFT_TARGET_AVX512 __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,avx2,fma,bmi2")))

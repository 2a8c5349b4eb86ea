// Translates a shader's arithmetic steps into machine code. Each becomes one loop over vectors, in which
// values stay in registers. It gives the same bits as the interpreter does.
#pragma once

#include "shade/code.h"

// For code that has passed its check. Sets `machine_code`, and each arithmetic step's offset in it. Does
// nothing on an instruction set that has no translation, or if the system refuses executable memory.
void machine_translate(ShaderCode *code);

#ifdef __x86_64__
#define MACHINE_CONVENTION __attribute__((sysv_abi)) // on Windows too
#else
#define MACHINE_CONVENTION
#endif

// `vectors` has a bit for each vector of the rows to work on, and is not 0.
typedef MACHINE_CONVENTION void MachineStep(Row *rows, const Bindings *bindings, const Constant *constants,
                                            uint64_t vectors);

// The lanes of the vectors that machine code may use, or 0 if it may not.
KERNEL(int, machine_lanes, void);

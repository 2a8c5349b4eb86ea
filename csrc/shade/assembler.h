// Writes the machine instructions that shade/machine.c chooses. Only the assembler_*.c files know
// their encodings.
#pragma once

#include "base/common.h"
#include "shade/ops.h"

#include <string.h>

#define MAX_REGISTERS 32
#define IN_MEMORY (-1)

typedef struct {
    uint8_t *start; // NULL while measuring
    size_t size;
    int lanes;
} CodeWriter;

// Where an instruction finds an operand.
typedef struct {
    int reg;         // or IN_MEMORY
    int32_t operand; // as the loader left it
} Location;

static inline void assemble_bytes(CodeWriter *code, const void *bytes, size_t count) {
    if (code->start)
        memcpy(code->start + code->size, bytes, count);
    code->size += count;
}

int assembler_register_count(const CodeWriter *code);

// Whether an op can take this as its last operand without a register.
bool assembler_reads_memory(const CodeWriter *code, Op op, int32_t operand);

// The start and the end of a MachineStep. What lies between runs for each vector.
size_t assemble_loop_start(CodeWriter *code);
void assemble_loop_end(CodeWriter *code, size_t start);

void assemble_copy(CodeWriter *code, int to, Location from);
void assemble_store(CodeWriter *code, int32_t row, int from);

// An op of one operand, which is `b`, or of two.
void assemble_simple(CodeWriter *code, Op op, int to, int a, Location b);

// An op that multiplies and adds, whose result takes the place of `addend`, or else of the factor `a`. At
// most one operand is in memory.
void assemble_onto_addend(CodeWriter *code, Op op, int a, Location b, int addend);
void assemble_onto_factor(CodeWriter *code, Op op, int a, Location b, Location addend);

// An op that compares and chooses.
void assemble_choice(CodeWriter *code, Op op, int to, int a, Location b, Location chosen, int otherwise);

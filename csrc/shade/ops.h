// The ops of a shader program. Code is a list of words: an op, then a word for each letter of its signature.
//
//   o  a row that it writes       r  a row that it reads       u  a uniform value       t  a texture
//   k  a value of the bindings, which only the setup program writes
//
// The compiler reads this table, so a new signature for an op needs only its line here.
#pragma once

// clang-format off
// Those that work lane by lane.
#define ARITHMETIC_OPS(X) \
    X(copy, ou) \
    X(add, orr) X(add, oru) \
    X(sub, orr) X(sub, oru) X(sub, our) \
    X(mul, orr) X(mul, oru) \
    X(div, orr) X(div, oru) X(div, our) \
    X(mul_add, orrr) X(mul_add, orru) X(mul_add, orur) X(mul_add, oruu) \
    X(mul_from, orrr) X(mul_from, orru) X(mul_from, orur) X(mul_from, oruu) \
    X(min, orr) X(min, oru) \
    X(max, orr) X(max, oru) \
    X(clamp, oruu) \
    X(abs, or) X(floor, or) X(sqrt, or) X(exp2, or) X(log2, or) X(sin, or) X(cos, or) \
    X(pow, orr) \
    X(atan, orr) \
    X(lt, orr) X(lt, oru) X(lt, our) \
    X(le, orr) X(le, oru) X(le, our) \
    X(eq, orr) X(eq, oru) \
    X(select, orrr) X(select, orru) X(select, orur) X(select, oruu) \
    X(dot, orrrrrr) X(dot, orrruuu) \
    X(dot_max, orrrrrru) X(dot_max, orrruuuu) \
    X(dot_add, orrrrrru) X(dot_add, orrruuuu) \
    X(normalize, ooorrr) \
    X(direction, ooorrruuuu)

#define OTHER_OPS(X) \
    X(pow, oru) \
    X(sample_sloped, ooootrrrrrr) \
    X(sample, ooootrrr) \
    X(compare, otrrr) \
    X(keep, kr) X(keep, ku)
// clang-format on

#define OP_ENUMERATOR(name, signature) OP_##name##_##signature,
typedef enum { OP_END, ARITHMETIC_OPS(OP_ENUMERATOR) OTHER_OPS(OP_ENUMERATOR) OP_COUNT } Op;

#define MAX_OPERANDS 11

typedef struct {
    const char *name, *signature;
} OpInfo;

extern const OpInfo OP_INFO[OP_COUNT];

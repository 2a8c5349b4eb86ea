// Tables of numbers, as PLY holds them: records of fields, each a number or a list.
#pragma once

#include "codec/text.h"
#include "math/numbers.h"

typedef enum { ENCODING_TEXT, ENCODING_LITTLE_ENDIAN, ENCODING_BIG_ENDIAN } Encoding;

// Where fields go. It takes either `width` numbers for each record, or one list and the lengths of it.
typedef struct {
    NumberType type;      // NUMBER_F32, NUMBER_F64, or NUMBER_U32 for indices
    size_t width;         // 0 for a list
    double fill;          // for a slot that no field fills
    double lowest, count; // an index is from `lowest`, which is 0 or -1, and below `count`. 1 is added to it
    Buffer values, sizes;
} Column;

typedef struct {
    NumberType type, length_type; // no 64-bit integers
    bool is_list;
    Column *column; // NULL to skip the field
    size_t slot;
    double scale, bias;
} Field;

typedef struct {
    Encoding encoding;
    size_t count;
    Field *fields;
    Column *columns;
    size_t field_count, column_count;
} RecordTable;

// Reads from `text->at` and leaves it after the last record. A count that the rest of the text cannot hold is
// refused before anything is allocated.
bool read_records(Memory *memory, Text *text, const RecordTable *records);

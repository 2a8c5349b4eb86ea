#include "codec/records.h"

#include <stdio.h>
#include <string.h>

#define CHUNK_RECORDS 1024

INLINE double load_number(const char *from, NumberType type, bool swapped) {
    union {
        uint16_t u16;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } bits;
    switch (type) {
    case NUMBER_I8:
        return (int8_t)*from;
    case NUMBER_U8:
        return (uint8_t)*from;
    case NUMBER_I16:
    case NUMBER_U16:
        memcpy(&bits, from, 2);
        bits.u16 = swapped ? __builtin_bswap16(bits.u16) : bits.u16;
        return type == NUMBER_I16 ? (int16_t)bits.u16 : bits.u16;
    case NUMBER_F64:
        memcpy(&bits, from, 8);
        bits.u64 = swapped ? __builtin_bswap64(bits.u64) : bits.u64;
        return bits.f64;
    default:
        memcpy(&bits, from, 4);
        bits.u32 = swapped ? __builtin_bswap32(bits.u32) : bits.u32;
        return type == NUMBER_F32   ? (double)bits.f32
               : type == NUMBER_I32 ? (double)(int32_t)bits.u32
                                    : (double)bits.u32;
    }
}

static bool fail_here(Memory *memory, Text text, Encoding encoding, const char *problem) {
    if (encoding == ENCODING_TEXT)
        return fail_on_line(memory, &text, problem);
    return fail(memory, "offset %zu: %s", (size_t)(text.at - text.start), problem);
}

static bool fail_with_index(Memory *memory, Text text, Encoding encoding, double index, double count) {
    char problem[100];
    long long shown = index > -1e18 && index < 1e18 ? (long long)index : -1;
    (void)snprintf(problem, sizeof problem, "index %lld is out of range for %lld vertices", shown,
                   (long long)count);
    return fail_here(memory, text, encoding, problem);
}

INLINE bool read_number(Memory *memory, Text *text, Encoding encoding, NumberType type, double *number) {
    if (encoding == ENCODING_TEXT) {
        skip_space(text);
        return scan_number(text, number) || fail_expecting(memory, text, "number");
    }
    if ((size_t)(text->end - text->at) < number_size(type))
        return fail_here(memory, *text, encoding, "the file is cut short");
    *number = load_number(text->at, type, encoding == ENCODING_BIG_ENDIAN);
    text->at += number_size(type);
    return true;
}

INLINE void store_number(Column *column, size_t index, double number) {
    if (column->type == NUMBER_F32)
        ((float *)column->values.data)[index] = (float)number;
    else if (column->type == NUMBER_F64)
        ((double *)column->values.data)[index] = number;
    else
        ((uint32_t *)column->values.data)[index] = (uint32_t)number;
}

// Fails for an index that is out of range.
INLINE bool store_value(Column *column, const Field *field, size_t index, double number) {
    bool is_index = column->type == NUMBER_U32;
    if (is_index &&
        !(number >= column->lowest && number < column->count && number == (double)(int64_t)number))
        return false;
    store_number(column, index, is_index ? number + 1 : number * field->scale + field->bias);
    return true;
}

INLINE bool read_value(Memory *memory, Text *text, Encoding encoding, const Field *field, size_t index) {
    double number = 0;
    return read_number(memory, text, encoding, field->type, &number) &&
           (!field->column || store_value(field->column, field, index, number) ||
            fail_with_index(memory, *text, encoding, number, field->column->count));
}

INLINE bool read_list(Memory *memory, Text *text, Encoding encoding, const Field *field, size_t record) {
    double length = 0;
    if (!read_number(memory, text, encoding, field->length_type, &length))
        return false;
    if (!(length >= 0 && length <= (double)MIN(text->end - text->at, INT32_MAX)) || length != (int32_t)length)
        return fail_here(memory, *text, encoding, "the file is cut short, or a list has a bad length");
    size_t first = 0, count = (size_t)(int32_t)length;
    Column *column = field->column;
    if (column) {
        ((uint32_t *)column->sizes.data)[record] = (uint32_t)count;
        first = column->values.size / sizeof(uint32_t);
        BUFFER_ADD(memory, &column->values, uint32_t, count);
    }
    for (size_t i = first; i < first + count; i++) {
        if (!read_value(memory, text, encoding, field, i))
            return false;
    }
    return true;
}

INLINE bool read_record(Memory *memory, Text *text, Encoding encoding, const RecordTable *records,
                        size_t record) {
    const Field *last = records->fields + records->field_count - 1;
    for (const Field *field = records->fields; field <= last; field++) {
        // Some exporters leave out an empty list at the end of a line.
        if (encoding == ENCODING_TEXT && field == last && field > records->fields && field->is_list &&
            !field->column) {
            skip_blanks(text);
            if (at_line_end(text))
                break;
        }
        size_t index = field->column ? record * field->column->width + field->slot : 0;
        if (!(field->is_list ? read_list(memory, text, encoding, field, record)
                             : read_value(memory, text, encoding, field, index)))
            return false;
    }
    if (encoding != ENCODING_TEXT)
        return true;
    skip_blanks(text);
    return at_line_end(text) || fail_expecting(memory, text, "the end of the line");
}

INLINE bool read_all(Memory *memory, Text *text, Encoding encoding, const RecordTable *records) {
    Text rest = *text;
    for (size_t record = 0; record < records->count; record++) {
        if (!read_record(memory, &rest, encoding, records, record))
            return false;
    }
    *text = rest;
    return true;
}

// Binary records without lists are read a field at a time, which keeps all that the loop needs in registers.
INLINE bool read_fixed_field(Memory *memory, Text text, const RecordTable *records, Field field,
                             size_t stride, size_t first, size_t end) {
    Column column = *field.column;
    Encoding encoding = records->encoding;
    for (size_t record = first; record < end; record++, text.at += stride) {
        double number = load_number(text.at, field.type, encoding == ENCODING_BIG_ENDIAN);
        if (!store_value(&column, &field, record * column.width + field.slot, number))
            return fail_with_index(memory, text, encoding, number, column.count);
    }
    return true;
}

static bool read_fixed(Memory *memory, Text *text, const RecordTable *records, size_t stride) {
    for (size_t first = 0; first < records->count; first += CHUNK_RECORDS) {
        size_t end = MIN(first + CHUNK_RECORDS, records->count);
        Text place = {text->start, text->at + first * stride, text->end};
        for (const Field *field = records->fields; field < records->fields + records->field_count; field++) {
            if (field->column && !read_fixed_field(memory, place, records, *field, stride, first, end))
                return false;
            place.at += number_size(field->type);
        }
    }
    text->at += records->count * stride;
    return true;
}

static void prepare_column(Memory *memory, const RecordTable *records, Column *column) {
    if (column->width == 0) {
        BUFFER_ADD(memory, &column->sizes, uint32_t, records->count);
        buffer_reserve(memory, &column->values, records->count * 3 * sizeof(uint32_t));
        return;
    }
    buffer_add(memory, &column->values, records->count * column->width * number_size(column->type));
    for (size_t slot = 0; slot < column->width; slot++) {
        bool is_filled = false;
        for (size_t i = 0; i < records->field_count; i++)
            is_filled |= records->fields[i].column == column && records->fields[i].slot == slot;
        for (size_t record = 0; !is_filled && record < records->count; record++)
            store_number(column, record * column->width + slot, column->fill);
    }
}

bool read_records(Memory *memory, Text *text, const RecordTable *records) {
    if (records->field_count == 0)
        return true;
    size_t least_size = 0;
    bool has_lists = false;
    for (const Field *field = records->fields; field < records->fields + records->field_count; field++) {
        has_lists |= field->is_list;
        least_size += records->encoding == ENCODING_TEXT
                          ? 1
                          : number_size(field->is_list ? field->length_type : field->type);
    }
    if (records->count > (size_t)(text->end - text->at) / MAX(least_size, 1)) {
        char problem[100];
        (void)snprintf(problem, sizeof problem, "the file is too short for %zu records", records->count);
        return fail_here(memory, *text, records->encoding, problem);
    }
    for (size_t i = 0; i < records->column_count; i++)
        prepare_column(memory, records, &records->columns[i]);
    if (records->encoding == ENCODING_TEXT)
        return read_all(memory, text, ENCODING_TEXT, records);
    return has_lists ? read_all(memory, text,
                                records->encoding == ENCODING_BIG_ENDIAN ? ENCODING_BIG_ENDIAN
                                                                         : ENCODING_LITTLE_ENDIAN,
                                records)
                     : read_fixed(memory, text, records, least_size);
}

// The statements of OBJ and MTL files. A '#' starts a comment, and a '\' at its end continues a line.
#pragma once

#include "codec/text.h"

#define MAX_NAME_SIZE 1024

// Moves to the statement's next word, if it has one.
static inline bool has_more(Text *text) {
    for (;;) {
        skip_blanks(text);
        if (*text->at != '\\')
            return !at_line_end(text) && *text->at != '#';
        Text rest = {text->start, text->at + 1, text->end};
        skip_blanks(&rest);
        if (!at_line_end(&rest))
            return true;
        text->at = rest.at + (rest.at < rest.end) + (rest.at[0] == '\r' && rest.at[1] == '\n');
    }
}

// The rest of the statement, without its comment. A '#' that starts it, lies inside a word or precedes a
// digit is part of a name, such as 3ds Max's "Material #25".
static inline Bytes scan_argument(Text *text) {
    has_more(text);
    Bytes argument = {text->at, 0};
    while (!at_line_end(text) && (argument.size == 0 || *text->at != '#' || is_digit(text->at[1]))) {
        scan_word(text);
        argument.size = (size_t)(text->at - argument.data);
        has_more(text);
    }
    return argument;
}

// Names are compared for each run of elements, so one of any length would take time without bound.
static inline Bytes scan_name(Text *text) {
    Bytes name = scan_argument(text);
    return (Bytes){name.data, MIN(name.size, MAX_NAME_SIZE)};
}

/* Text as editors save it: with or without a byte order mark, and with LF, CRLF or CR line ends. */
#pragma once

#include "support/error.h"

bool text_is_utf16(Bytes text);

/* Drops a UTF-8 byte order mark. Fails, naming the encoding, on UTF-16. */
bool text_prepare(Bytes *text, Error *err);

typedef struct {
    Bytes rest;
    size_t number; /* of the line last returned, from 1 */
    char separator;
} LineReader;

bool lines_open(LineReader *reader, Bytes text, Error *err);

/* The next line, without its line end and trailing blanks. Leading blanks stay. False at the end. */
bool lines_next(LineReader *reader, Bytes *line);

/* Calls `visit` on each line of a file that is not blank, trimmed. An error gets the file and the line put before it.
 */
typedef bool LineVisitor(void *context, Bytes line, Error *err);
bool lines_visit_file(const char *path, LineVisitor *visit, void *context, Error *err);

/* Both count from 1. */
typedef struct {
    size_t line, column;
} TextPosition;

TextPosition text_position(Bytes text, size_t offset);

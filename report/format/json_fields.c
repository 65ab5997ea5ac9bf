#include "report/format/json_fields.h"

#include "support/utf8.h"

#include <inttypes.h>
#include <stdio.h>

json_object *json_text(Bytes text)
{
    if (text.size == 0)
        return NULL;
    Buffer valid = {0};
    utf8_repair(text, &valid);
    json_object *string = json_object_new_string_len(buffer_c_string(&valid), (int)valid.size);
    buffer_free(&valid);
    return string;
}

json_object *json_hash(uint64_t hash)
{
    char text[24];
    snprintf(text, sizeof text, "0x%016" PRIx64, hash);
    return json_object_new_string(text);
}

void json_set(json_object *object, const char *key, json_object *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_ADD_KEY_IS_NEW | JSON_C_OBJECT_ADD_CONSTANT_KEY);
}

void json_set_number(json_object *object, const char *key, uint64_t number)
{
    json_set(object, key, json_object_new_uint64(number));
}

void json_set_flag(json_object *object, const char *key, bool flag)
{
    json_set(object, key, json_object_new_boolean(flag));
}

void json_set_string(json_object *object, const char *key, const char *text)
{
    json_set(object, key, text ? json_text(bytes_of(text)) : NULL);
}

void json_set_real(json_object *object, const char *key, double number)
{
    char text[320];
    snprintf(text, sizeof text, "%.4f", number);
    json_set(object, key, json_object_new_double_s(number, text));
}

void json_set_share(json_object *object, const char *key, uint64_t part, uint64_t whole)
{
    if (whole)
        json_set_real(object, key, 100 * (double)part / (double)whole);
    else
        json_set(object, key, NULL);
}

json_object *json_add_array(json_object *object, const char *key)
{
    json_object *array = json_object_new_array();
    json_set(object, key, array);
    return array;
}

json_object *json_add_object(json_object *object, const char *key)
{
    json_object *inner = json_object_new_object();
    json_set(object, key, inner);
    return inner;
}

json_object *json_push_object(json_object *array)
{
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

void json_print_and_free(json_object *value, Buffer *out)
{
    buffer_text(out, json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE));
    json_object_put(value);
}

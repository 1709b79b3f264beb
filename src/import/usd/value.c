#include "import/usd/value.h"

#include "base/arith.h"
#include "base/space.h"
#include "import/number.h"
#include "import/usd/crate_numbers.h"
#include "import/usd/lexer.h"

enum {
    SCANNER_BYTES = 32 << 10
};

const double *usd_value_numbers(const usd_value *value, uint32_t width) {
    return usd_has_numbers(value, width) && value->storage == VALUE_HELD && value->count
               ? value->numbers
               : NULL;
}

double usd_value_number(const usd_value *value, double fallback) {
    const double *number = usd_value_numbers(value, 1);
    return number ? *number : fallback;
}

void usd_sink_put(usd_sink *sink, const double *numbers, size_t count) {
    size_t at = sink->count;
    sink->count += count;
    switch (sink->kind) {
    case SINK_FLOATS:
        for (size_t i = 0; i < count; i++)
            ((float *)sink->out)[at + i] = number_to_float(numbers[i]);
        break;
    case SINK_DOUBLES:
        for (size_t i = 0; i < count; i++)
            ((double *)sink->out)[at + i] = numbers[i];
        break;
    case SINK_INTEGERS:
        for (size_t i = 0; i < count; i++)
            ((uint32_t *)sink->out)[at + i] = numbers[i] >= INT32_MIN && numbers[i] <= UINT32_MAX
                                                  ? (uint32_t)(int64_t)numbers[i]
                                                  : UINT32_MAX;
        break;
    case SINK_BOUNDS:
        for (size_t i = 0, axis = at % 3; i < count; i++, axis = axis == 2 ? 0 : axis + 1) {
            berth_box *box = sink->out;
            float coordinate = number_to_float(numbers[i]);
            box->min[axis] = MIN(coordinate, box->min[axis]);
            box->max[axis] = MAX(coordinate, box->max[axis]);
        }
        break;
    }
}

static uint64_t number_count(const usd_value *value) {
    return (uint64_t)value->count * value->width;
}

static bool read_into(const usd_value *value, usd_sink *sink, const cancel_flag *cancel,
                      berth_error *error) {
    if (value->storage == VALUE_HELD) {
        usd_sink_put(sink, value->numbers, (size_t)number_count(value));
        return true;
    }
    scanner in;
    bool ok =
        scanner_open(&in, value->file, MIN(SCANNER_BYTES, number_count(value) * 16), cancel, error);
    if (ok) {
        scanner_seek(&in, value->offset);
        if (value->storage == VALUE_TEXT)
            usda_read_numbers(&in, number_count(value), sink);
        else
            crate_read_numbers(&in, value, sink);
        ok = !in.failed;
    }
    scanner_close(&in);
    if (!ok)
        error_name(error, source_name(value->file));
    return ok;
}

static void *read_all(const usd_value *value, usd_sink sink, size_t size, const cancel_flag *cancel,
                      berth_error *error) {
    const berth_host *host = source_host(value->file);
    sink.out = mem_alloc(host, number_count(value) * size);
    if (sink.out ? read_into(value, &sink, cancel, error) : fail_memory(error))
        return sink.out;
    mem_free(host, sink.out);
    return NULL;
}

float *usd_read_floats(const usd_value *value, const cancel_flag *cancel, berth_error *error) {
    return read_all(value, (usd_sink){SINK_FLOATS}, sizeof(float), cancel, error);
}

double *usd_read_doubles(const usd_value *value, const cancel_flag *cancel, berth_error *error) {
    return read_all(value, (usd_sink){SINK_DOUBLES}, sizeof(double), cancel, error);
}

uint32_t *usd_read_integers(const usd_value *value, const cancel_flag *cancel, berth_error *error) {
    return read_all(value, (usd_sink){SINK_INTEGERS}, sizeof(uint32_t), cancel, error);
}

bool usd_read_bounds(const usd_value *value, berth_box *bounds, const cancel_flag *cancel,
                     berth_error *error) {
    *bounds = BOX_EMPTY;
    return read_into(value, &(usd_sink){SINK_BOUNDS, bounds}, cancel, error);
}

uint64_t usd_read_scratch_bytes(const usd_value *value) {
    if (value->storage <= VALUE_HELD)
        return 0;
    return scanner_bytes(value->file, SCANNER_BYTES) +
           (value->storage == VALUE_PACKED ? crate_unpack_bytes(value) : 0);
}

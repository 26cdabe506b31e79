/* The byte layout that the writer and the reader share. */
#ifndef HOTLINE_FORMAT_LAYOUT_H
#define HOTLINE_FORMAT_LAYOUT_H

#include "base/array.h"
#include "base/file_kind.h"
#include "format/records.h"

#define HOTLINE_FORMAT_VERSION 2
#define HOTLINE_CHUNK_MAGIC "\xffHLC"
/* Bounds what one chunk can make a reader allocate. */
#define HOTLINE_CHUNK_MAX_BYTES (UINT32_C(64) << 20)
#define HOTLINE_VARINT_MAX_BYTES 10
/* In one record, which bounds what it takes to hold them. */
#define HOTLINE_MOST_ROWS 65536

/* A file's expansion stands for the work of reading it: its plain bytes, and these for each record
 * and for each bucket or row. A reader refuses a file that expands too far for its size, so a
 * writer pads one. */
#define HOTLINE_RECORD_EXPANSION 128
#define HOTLINE_BUCKET_EXPANSION 16
#define HOTLINE_FREE_EXPANSION (UINT32_C(64) << 20)
#define HOTLINE_EXPANSION_PER_BYTE 256
#define HOTLINE_PADDING_CHUNK 0

static inline uint64_t hotline_expansion_limit(uint64_t file_bytes)
{
    return HOTLINE_FREE_EXPANSION + HOTLINE_EXPANSION_PER_BYTE * file_bytes;
}

/* Integers in both headers are little-endian. */
struct hotline_file_header {
    char magic[8];
    uint32_t version;
    uint32_t reserved;
};

struct hotline_chunk_header {
    char magic[4]; /* lets a reader find the next chunk after damage */
    uint32_t type;
    uint32_t stored_bytes;
    uint32_t plain_bytes;
    uint32_t checksum;
};

enum hotline_field_kind {
    HOTLINE_FIELD_NONE, /* ends a list */
    HOTLINE_FIELD_U32,  /* also enums */
    HOTLINE_FIELD_U64,
    HOTLINE_FIELD_STRING,
    HOTLINE_FIELD_BYTES,
    HOTLINE_FIELD_BUILD_ID,
    HOTLINE_FIELD_BUCKETS,
    HOTLINE_FIELD_ROWS,
};

struct hotline_field {
    enum hotline_field_kind kind;
    size_t offset; /* within struct hotline_record */
};

/* The fields of a record type in stored order, or NULL for a type that this release lacks. */
const struct hotline_field *hotline_record_fields(uint32_t type);

/* clang-format off */
#define HOTLINE_COLUMN(kind, name) {HOTLINE_FIELD_##kind, offsetof(struct hotline_sample_row, name)}

/* The columns of a row in stored order, so a new one goes last. The first seven change most often,
 * and one byte can say which of them did. It is here so that loops over it can be unrolled. */
static const struct hotline_field hotline_columns[] = {
    HOTLINE_COLUMN(U64, offset), HOTLINE_COLUMN(U64, samples), HOTLINE_COLUMN(U64, value),
    HOTLINE_COLUMN(U32, caller), HOTLINE_COLUMN(U32, module), HOTLINE_COLUMN(U32, state),
    HOTLINE_COLUMN(U64, data_elf_vaddr), HOTLINE_COLUMN(U32, has_stack),
    HOTLINE_COLUMN(U32, is_cut), HOTLINE_COLUMN(U32, has_data), HOTLINE_COLUMN(U32, data_kind),
    HOTLINE_COLUMN(U32, data_module), HOTLINE_COLUMN(U64, latency_cycles),
    HOTLINE_COLUMN(U64, latency_samples), HOTLINE_COLUMN(U32, system_call),
    HOTLINE_COLUMN(U32, wait_object),
    HOTLINE_COLUMN(U64, kernel_frame),
    HOTLINE_COLUMN(U64, pattern),
    HOTLINE_COLUMN(U64, allocation), HOTLINE_COLUMN(U64, allocation_bytes),
    HOTLINE_COLUMN(U32, is_modelled), HOTLINE_COLUMN(U32, is_steady),
    HOTLINE_COLUMN(U64, region),
};
/* clang-format on */
#define HOTLINE_COLUMNS HOTLINE_COUNT_OF(hotline_columns)

static inline uint64_t hotline_column_get(const struct hotline_sample_row *row, size_t column)
{
    const void *cell = (const char *)row + hotline_columns[column].offset;
    return hotline_columns[column].kind == HOTLINE_FIELD_U32 ? *(const uint32_t *)cell
                                                             : *(const uint64_t *)cell;
}

static inline void hotline_column_add(struct hotline_sample_row *row, size_t column, uint64_t step)
{
    void *cell = (char *)row + hotline_columns[column].offset;
    if (hotline_columns[column].kind == HOTLINE_FIELD_U32)
        *(uint32_t *)cell += (uint32_t)step;
    else
        *(uint64_t *)cell += step;
}

/* Covers the header up to its checksum, and the stored payload. */
uint32_t hotline_chunk_checksum(const struct hotline_chunk_header *header, const uint8_t *stored);

#endif

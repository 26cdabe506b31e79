#include "runner.h"

#include "base/array.h"
#include "format/layout.h"
#include "format/reader.h"
#include "format/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOTES 3

static const struct hotline_record note = {HOTLINE_RECORD_NOTE, .note.text = "a note"};

/* Each record gets a chunk of its own. */
static int write_file(const struct hotline_record *records, size_t count)
{
    const int fd = memfd_create("profile", 0);
    struct hotline_writer *writer = hotline_writer_create(fd, "profile", NULL);
    for (size_t i = 0; i < count; i++) {
        hotline_writer_put(writer, &records[i]);
        ck_assert(hotline_writer_flush(writer, NULL));
    }
    hotline_writer_destroy(writer);
    return fd;
}

static int write_notes(off_t *chunk_bytes)
{
    const int fd = write_file((struct hotline_record[NOTES]){note, note, note}, NOTES);
    *chunk_bytes = (lseek(fd, 0, SEEK_END) - (off_t)sizeof(struct hotline_file_header)) / NOTES;
    return fd;
}

static struct hotline_reader *reader_of(int fd, struct hotline_error *error)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return hotline_reader_create(path, error);
}

static void expect_notes(int fd, off_t notes, off_t damaged_bytes)
{
    struct hotline_reader *reader = reader_of(fd, NULL);
    struct hotline_record record;
    for (off_t i = 0; i < notes; i++) {
        ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_RECORD);
        ck_assert_str_eq(record.note.text, note.note.text);
    }
    ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_DONE);
    ck_assert_uint_eq(hotline_reader_damaged_bytes(reader), (uint64_t)damaged_bytes);
    hotline_reader_destroy(reader);
}

START_TEST(every_kind_of_field_comes_back)
{
    const struct hotline_bucket buckets[] = {{0, 1, 0}, {127, 2, 600}, {UINT64_MAX, 128, 900}};
    struct hotline_sample_row rows[] = {{.value = 7}, {.samples = 3, .value = 3001}, {0}, {0}, {0}};
    /* Every member needs a column, for steps as large as they can be and in both directions. */
    memset(&rows[2], 0xff, sizeof *rows);
    memset(&rows[3], 0x80, sizeof *rows);
    const struct hotline_record written[] = {
        {HOTLINE_RECORD_MODULE, .module = {UINT32_MAX,
                                           HOTLINE_MODULE_VDSO,
                                           NULL,
                                           {2, {1, 2}},
                                           5,
                                           UINT64_MAX,
                                           {(const uint8_t *)"a\0b", 3}}},
        {HOTLINE_RECORD_BRANCHES, .branches.buckets = {buckets, HOTLINE_COUNT_OF(buckets)}},
        {HOTLINE_RECORD_SAMPLES, .samples.rows = {rows, HOTLINE_COUNT_OF(rows)}},
    };
    const int fd = write_file(written, HOTLINE_COUNT_OF(written));
    struct hotline_reader *reader = reader_of(fd, NULL);
    struct hotline_record record;
    ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_RECORD);
    ck_assert_uint_eq(record.module.id, UINT32_MAX);
    ck_assert_str_eq(record.module.path, "");
    ck_assert(hotline_build_id_equal(&record.module.build_id, &written[0].module.build_id));
    ck_assert_uint_eq(record.module.mtime_ns, UINT64_MAX);
    ck_assert_mem_eq(record.module.image.data, "a\0b", 3);
    ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_RECORD);
    ck_assert_uint_eq(record.branches.buckets.count, HOTLINE_COUNT_OF(buckets));
    ck_assert_mem_eq(record.branches.buckets.items, buckets, sizeof buckets);
    ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_RECORD);
    ck_assert_uint_eq(record.samples.rows.count, HOTLINE_COUNT_OF(rows));
    ck_assert_mem_eq(record.samples.rows.items, rows, sizeof rows);
    hotline_reader_destroy(reader);
    close(fd);
}
END_TEST

START_TEST(a_cut_anywhere_keeps_the_whole_chunks)
{
    off_t chunk_bytes;
    const int fd = write_notes(&chunk_bytes);
    for (off_t kept = NOTES * chunk_bytes; kept >= 0; kept--) {
        ck_assert_int_eq(ftruncate(fd, (off_t)sizeof(struct hotline_file_header) + kept), 0);
        expect_notes(fd, kept / chunk_bytes, kept % chunk_bytes);
    }
    close(fd);
}
END_TEST

static void flip_bit(int fd, off_t offset)
{
    uint8_t byte;
    ck_assert_int_eq(pread(fd, &byte, 1, offset), 1);
    byte ^= 2;
    ck_assert_int_eq(pwrite(fd, &byte, 1, offset), 1);
}

START_TEST(a_flipped_bit_anywhere_costs_one_chunk)
{
    off_t chunk_bytes;
    const int fd = write_notes(&chunk_bytes);
    for (off_t at = 0; at < NOTES * chunk_bytes; at++) {
        flip_bit(fd, (off_t)sizeof(struct hotline_file_header) + at);
        expect_notes(fd, NOTES - 1, chunk_bytes);
        flip_bit(fd, (off_t)sizeof(struct hotline_file_header) + at);
    }
    close(fd);
}
END_TEST

START_TEST(a_newer_version_is_refused)
{
    struct hotline_error error;
    const int fd = write_file(&note, 1);
    flip_bit(fd, offsetof(struct hotline_file_header, version) + 1);
    ck_assert_ptr_null(reader_of(fd, &error));
    ck_assert_int_eq(error.status, HOTLINE_ERROR_UNSUPPORTED);
    close(fd);
}
END_TEST

START_TEST(what_compresses_past_the_limit_is_padded_and_comes_back)
{
    enum {
        BUCKETS = HOTLINE_MOST_ROWS,
        RECORDS = 3 * HOTLINE_FREE_EXPANSION / 2 / HOTLINE_BUCKET_EXPANSION / BUCKETS
    };
    static struct hotline_sample_row pages[BUCKETS];
    for (uint64_t i = 0; i < BUCKETS; i++)
        pages[i] = (struct hotline_sample_row){.data_elf_vaddr = i * 4096, .samples = 1};
    struct hotline_record records[RECORDS], record;
    for (size_t i = 0; i < RECORDS; i++)
        records[i] =
            (struct hotline_record){HOTLINE_RECORD_SAMPLES, .samples.rows = {pages, BUCKETS}};
    const int fd = write_file(records, RECORDS);
    struct hotline_reader *reader = reader_of(fd, NULL);
    for (size_t i = 0; i < RECORDS; i++)
        ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_RECORD);
    ck_assert_int_eq(hotline_reader_next(reader, &record, NULL), HOTLINE_READ_DONE);
    ck_assert_uint_eq(hotline_reader_damaged_bytes(reader), 0);
    hotline_reader_destroy(reader);
    close(fd);
}
END_TEST

START_TEST(a_full_disk_fails_every_later_flush)
{
    const int fd = open("/dev/full", O_WRONLY);
    struct hotline_writer *writer = hotline_writer_create(fd, "full", NULL);
    for (int i = 0; i < 2; i++) {
        struct hotline_error error;
        ck_assert(!hotline_writer_flush(writer, &error));
        ck_assert_int_eq(error.os_errno, ENOSPC);
    }
    hotline_writer_destroy(writer);
    close(fd);
}
END_TEST

START_TEST(lost_samples_are_not_also_unsampled)
{
    struct hotline_totals_record totals = {.samples = 10, .value = 100, .lost_samples = 2};
    ck_assert_uint_eq(hotline_totals_unsampled(&totals), 0);
    totals.counted_value = 110;
    ck_assert_uint_eq(hotline_totals_unsampled(&totals), 0);
    totals.counted_value = 150;
    ck_assert_uint_eq(hotline_totals_unsampled(&totals), 30);
}
END_TEST

Suite *test_suite(void)
{
    return SUITE_OF("format", every_kind_of_field_comes_back, a_cut_anywhere_keeps_the_whole_chunks,
                    a_flipped_bit_anywhere_costs_one_chunk, a_newer_version_is_refused,
                    what_compresses_past_the_limit_is_padded_and_comes_back,
                    a_full_disk_fails_every_later_flush, lost_samples_are_not_also_unsampled);
}

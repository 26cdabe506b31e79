#include "format/layout.h"

#include <endian.h>
#include <libdeflate.h>

#define MOST_FIELDS 20

/* clang-format off */
#define FIELD(kind, member) {HOTLINE_FIELD_##kind, offsetof(struct hotline_record, member)}
/* NOLINTBEGIN(bugprone-macro-parentheses): a member designator takes none */
#define RUN_FIELDS(run) \
    FIELD(STRING, run.command), FIELD(STRING, run.source), FIELD(STRING, run.host), \
    FIELD(STRING, run.machine), FIELD(STRING, run.kernel_release), \
    FIELD(STRING, run.hotline_version), FIELD(U64, run.start_unix_ns), FIELD(U32, run.rank), \
    FIELD(STRING, run.job), FIELD(U64, run.recording), FIELD(U32, run.part), \
    FIELD(U64, run.offset_ns), FIELD(U64, run.damaged_bytes)
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct hotline_field fields[HOTLINE_RECORD_TYPE_LIMIT][MOST_FIELDS] = {
    [HOTLINE_RECORD_RUN] = {RUN_FIELDS(run)},
    [HOTLINE_RECORD_EVENT] = {
        FIELD(U32, event.id), FIELD(STRING, event.name), FIELD(U32, event.unit),
        FIELD(U32, event.method), FIELD(U32, event.scope), FIELD(U64, event.period),
        FIELD(U64, event.frequency_hz), FIELD(U32, event.precision), FIELD(U32, event.culprit),
        FIELD(STRING, event.title), FIELD(STRING, event.accesses), FIELD(U32, event.input),
        FIELD(U32, event.quantity)},
    [HOTLINE_RECORD_MODULE] = {
        FIELD(U32, module.id), FIELD(U32, module.kind), FIELD(STRING, module.path),
        FIELD(BUILD_ID, module.build_id), FIELD(U64, module.size_bytes),
        FIELD(U64, module.mtime_ns), FIELD(BYTES, module.image)},
    [HOTLINE_RECORD_THREAD] = {
        FIELD(U32, thread.id), FIELD(U32, thread.process), FIELD(U32, thread.pid),
        FIELD(U32, thread.tid), FIELD(STRING, thread.process_name), FIELD(STRING, thread.name),
        FIELD(U32, thread.input)},
    [HOTLINE_RECORD_SYMBOL] = {
        FIELD(U32, symbol.module), FIELD(U64, symbol.start), FIELD(U64, symbol.size_bytes),
        FIELD(STRING, symbol.name), FIELD(U32, symbol.replaces), FIELD(STRING, symbol.file),
        FIELD(U32, symbol.line), FIELD(U64, symbol.file_changed_unix_ns)},
    [HOTLINE_RECORD_TOTALS] = {
        FIELD(U32, totals.event), FIELD(U64, totals.samples), FIELD(U64, totals.value),
        FIELD(U64, totals.lost_samples), FIELD(U64, totals.throttles),
        FIELD(U64, totals.counted_value), FIELD(U64, totals.enabled_ns),
        FIELD(U64, totals.running_ns)},
    [HOTLINE_RECORD_NOTE] = {FIELD(STRING, note.text), FIELD(U32, note.is_detail)},
    [HOTLINE_RECORD_END] = {
        FIELD(U64, end.duration_ns), FIELD(U32, end.exit_status), FIELD(U32, end.has_pauses)},
    [HOTLINE_RECORD_FRAME] = {
        FIELD(U32, frame.id), FIELD(U32, frame.caller), FIELD(U32, frame.module),
        FIELD(U64, frame.offset), FIELD(U32, frame.is_cut)},
    [HOTLINE_RECORD_BRANCHES] = {
        FIELD(U32, branches.event), FIELD(U32, branches.tracer), FIELD(U32, branches.module),
        FIELD(U64, branches.first), FIELD(U64, branches.last), FIELD(U32, branches.target_module),
        FIELD(U64, branches.start_ns), FIELD(U64, branches.end_ns),
        FIELD(BUCKETS, branches.buckets), FIELD(U32, branches.half)},
    [HOTLINE_RECORD_INPUT] = {
        FIELD(U32, input.id), FIELD(STRING, input.path), FIELD(U64, input.damaged_bytes),
        FIELD(U32, input.has_end), FIELD(U64, input.end.duration_ns),
        FIELD(U32, input.end.exit_status), RUN_FIELDS(input.run)},
    [HOTLINE_RECORD_SAMPLES] = {
        FIELD(U32, samples.thread), FIELD(U32, samples.event), FIELD(U64, samples.start_ns),
        FIELD(U64, samples.end_ns), FIELD(ROWS, samples.rows)},
    [HOTLINE_RECORD_LABEL] = {FIELD(U32, label.id), FIELD(STRING, label.text)},
    [HOTLINE_RECORD_SHARING] = {
        FIELD(U32, samples.thread), FIELD(U32, samples.event), FIELD(U64, samples.start_ns),
        FIELD(U64, samples.end_ns), FIELD(ROWS, samples.rows), FIELD(U64, sharing.line_address),
        FIELD(U64, sharing.bytes.read), FIELD(U64, sharing.bytes.written),
        FIELD(U32, sharing.bytes.is_atomic)},
};
/* clang-format on */

_Static_assert(sizeof(enum hotline_unit) == sizeof(uint32_t), "enums are stored as U32 fields");

const struct hotline_field *hotline_record_fields(uint32_t type)
{
    return type < HOTLINE_RECORD_TYPE_LIMIT && fields[type][0].kind ? fields[type] : NULL;
}

uint32_t hotline_chunk_checksum(const struct hotline_chunk_header *header, const uint8_t *stored)
{
    const uint32_t crc =
        libdeflate_crc32(0, header, offsetof(struct hotline_chunk_header, checksum));
    return libdeflate_crc32(crc, stored, le32toh(header->stored_bytes));
}

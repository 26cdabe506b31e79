/* Opens every file in a bundle. Checksums are mended first, or no change would get past them. */
#include "target.h"

#include "symbol/bundle_format.h"

#include <endian.h>

static void mend_checksums(uint8_t *data, size_t size)
{
    struct hotline_chunk_header header;
    for (size_t at = sizeof(struct hotline_file_header); at + sizeof header <= size;
         at += sizeof header + le32toh(header.stored_bytes)) {
        memcpy(&header, data + at, sizeof header);
        if (le32toh(header.stored_bytes) > size - at - sizeof header)
            return;
        header.checksum = htole32(hotline_chunk_checksum(&header, data + at + sizeof header));
        memcpy(data + at, &header, sizeof header);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *copy = g_memdup2(data, size);
    mend_checksums(copy, size);
    const struct hotline_bytes bundle = {copy, size};
    REQUIRE(hotline_bundle_recording_offset(bundle) <= size);
    GPtrArray *members = hotline_bundle_members(bundle);
    for (guint i = 0; i < members->len; i++) {
        const struct hotline_bundle_member *member = members->pdata[i];
        REQUIRE(member->size_bytes <= hotline_expansion_limit(size));
        struct hotline_elf *elf = hotline_bundle_member_open(member);
        REQUIRE(!elf || elf->bytes.size == member->size_bytes);
        hotline_elf_destroy(elf);
    }
    g_ptr_array_unref(members);
    g_free(copy);
    return 0;
}

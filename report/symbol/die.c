/* libdwarf gets its sections through the object-access interface, so it neither parses ELF nor
 * copies or decompresses anything. */
#include "symbol/die.h"

#include "symbol/cursor.h"

#include <glib.h>
#include <libdwarf.h>

#ifdef DW_LIBDWARF_VERSION
typedef Dwarf_Obj_Access_Interface_a access_interface;
typedef Dwarf_Unsigned section_index;
typedef Dwarf_Small byte_order;
#define LITTLE_ENDIAN_ORDER DW_END_little
#else
typedef Dwarf_Obj_Access_Interface access_interface;
typedef Dwarf_Half section_index;
typedef Dwarf_Endianness byte_order;
#define LITTLE_ENDIAN_ORDER DW_OBJECT_LSB
#endif

struct hotline_dwarf {
    struct hotline_dwarf_sections sections;
    struct hotline_dwarf *supplement;
    access_interface access;
    Dwarf_Debug handle;
    Dwarf_Error error;
};

/* As in ELF, section 0 is empty. The sections after HOTLINE_DEBUG_ADDR we decode ourselves. */
enum {
    SHOWN_SECTIONS = 1 + HOTLINE_DEBUG_ADDR + 1
};

static struct hotline_bytes shown_bytes(const struct hotline_dwarf *dwarf, section_index index)
{
    return index ? dwarf->sections.bytes[index - 1] : (struct hotline_bytes){0};
}

static const char *shown_name(const struct hotline_dwarf *dwarf, section_index index)
{
    return shown_bytes(dwarf, index).size
               ? hotline_dwarf_section_name((enum hotline_dwarf_section)(index - 1),
                                            dwarf->sections.is_split)
               : "";
}

static byte_order get_byte_order(G_GNUC_UNUSED void *object)
{
    return LITTLE_ENDIAN_ORDER;
}

/* Both sizes are only defaults: each unit states its own. */
static Dwarf_Small get_length_size(G_GNUC_UNUSED void *object)
{
    return 4;
}

static Dwarf_Small get_pointer_size(G_GNUC_UNUSED void *object)
{
    return 8;
}

static Dwarf_Unsigned get_section_count(G_GNUC_UNUSED void *object)
{
    return SHOWN_SECTIONS;
}

static int load_section(void *object, section_index index, Dwarf_Small **data, int *error)
{
    *error = DW_DLE_NE;
    *data = (Dwarf_Small *)shown_bytes(object, index).data;
    return *data ? DW_DLV_OK : DW_DLV_NO_ENTRY;
}

#ifdef DW_LIBDWARF_VERSION
static int get_section_info(void *object, section_index index, Dwarf_Obj_Access_Section_a *section,
                            int *error)
{
    *error = DW_DLE_NE;
    *section = (Dwarf_Obj_Access_Section_a){.as_name = shown_name(object, index),
                                            .as_type = index ? SHT_PROGBITS : SHT_NULL,
                                            .as_size = shown_bytes(object, index).size};
    return DW_DLV_OK;
}

/* libdwarf checks sizes against this, so it must count the sections as decompressed. */
static Dwarf_Unsigned get_file_size(void *object)
{
    Dwarf_Unsigned size_bytes = sizeof(Elf64_Ehdr) + SHOWN_SECTIONS * sizeof(Elf64_Shdr);
    for (section_index i = 0; i < SHOWN_SECTIONS; i++)
        size_bytes += shown_bytes(object, i).size;
    return size_bytes;
}

static const Dwarf_Obj_Access_Methods_a methods = {
    .om_get_section_info = get_section_info,
    .om_get_byte_order = get_byte_order,
    .om_get_length_size = get_length_size,
    .om_get_pointer_size = get_pointer_size,
    .om_get_filesize = get_file_size,
    .om_get_section_count = get_section_count,
    .om_load_section = load_section,
};
#else
static int get_section_info(void *object, section_index index, Dwarf_Obj_Access_Section *section,
                            int *error)
{
    *error = DW_DLE_NE;
    *section = (Dwarf_Obj_Access_Section){.name = shown_name(object, index),
                                          .type = index ? SHT_PROGBITS : SHT_NULL,
                                          .size = shown_bytes(object, index).size};
    return DW_DLV_OK;
}

static const Dwarf_Obj_Access_Methods methods = {
    .get_section_info = get_section_info,
    .get_byte_order = get_byte_order,
    .get_length_size = get_length_size,
    .get_pointer_size = get_pointer_size,
    .get_section_count = get_section_count,
    .load_section = load_section,
};
#endif

static bool succeeded(struct hotline_dwarf *dwarf, int status)
{
    if (dwarf->error) {
        dwarf_dealloc_error(dwarf->handle, dwarf->error);
        dwarf->error = NULL;
    }
    return status == DW_DLV_OK;
}

/* Calls a libdwarf function, whose last argument is always the error. */
#define TRY(dwarf, function, ...) succeeded(dwarf, function(__VA_ARGS__, &(dwarf)->error))

struct hotline_dwarf *hotline_dwarf_create(const struct hotline_dwarf_sections *sections,
                                           struct hotline_dwarf *supplement)
{
    struct hotline_dwarf *dwarf = g_new0(struct hotline_dwarf, 1);
    dwarf->sections = *sections;
    dwarf->supplement = supplement;
    dwarf->access = (access_interface){dwarf, &methods};
    /* We free every object, so libdwarf need not track them, which would double its time. */
    dwarf_set_de_alloc_flag(0);
    if (TRY(dwarf, dwarf_object_init_b, &dwarf->access, NULL, NULL,
            sections->is_split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_BASE, &dwarf->handle))
        return dwarf;
    g_free(dwarf);
    return NULL;
}

void hotline_dwarf_destroy(struct hotline_dwarf *dwarf)
{
    if (!dwarf)
        return;
#ifdef DW_LIBDWARF_VERSION
    dwarf_object_finish(dwarf->handle);
#else
    dwarf_object_finish(dwarf->handle, &dwarf->error);
#endif
    g_free(dwarf);
}

struct hotline_bytes hotline_dwarf_bytes(const struct hotline_dwarf *dwarf,
                                         enum hotline_dwarf_section section)
{
    return dwarf->sections.bytes[section];
}

struct hotline_die hotline_die_sibling(struct hotline_die die)
{
    Dwarf_Die sibling;
    const bool found =
        TRY(die.dwarf, dwarf_siblingof_b, die.dwarf->handle, die.handle, true, &sibling);
    return (struct hotline_die){die.dwarf, found ? sibling : NULL};
}

bool hotline_dwarf_next_unit(struct hotline_dwarf *dwarf, struct hotline_unit_header *header,
                             struct hotline_die *root)
{
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Off abbrev_offset;
    Dwarf_Half extension_size, type;
    Dwarf_Sig8 signature = {0};
    do {
        if (!TRY(dwarf, dwarf_next_cu_header_d, dwarf->handle, true, &length, &header->version,
                 &abbrev_offset, &header->address_bytes, &header->offset_bytes, &extension_size,
                 &signature, &type_offset, &next, &type))
            return false;
        /* The sibling of no entry is the root of the current unit. */
        *root = hotline_die_sibling((struct hotline_die){dwarf, NULL});
    } while (!root->handle);
    struct hotline_cursor id = {(const uint8_t *)signature.signature, sizeof signature, false};
    header->dwo_id = header->version >= 5 ? hotline_cursor_unsigned(&id, sizeof signature)
                                          : hotline_die_value(*root, DW_AT_GNU_dwo_id).number;
    return true;
}

struct hotline_die hotline_die_at(struct hotline_die_place place)
{
    Dwarf_Die die;
    const bool found =
        TRY(place.dwarf, dwarf_offdie_b, place.dwarf->handle, place.offset, true, &die);
    return (struct hotline_die){place.dwarf, found ? die : NULL};
}

struct hotline_die hotline_die_child(struct hotline_die die)
{
    Dwarf_Die child;
    const bool found = die.handle && TRY(die.dwarf, dwarf_child, die.handle, &child);
    return (struct hotline_die){die.dwarf, found ? child : NULL};
}

void hotline_die_fini(struct hotline_die *die)
{
    g_clear_pointer(&die->handle, dwarf_dealloc_die);
}

uint64_t hotline_die_offset(struct hotline_die die)
{
    Dwarf_Off offset;
    return TRY(die.dwarf, dwarf_dieoffset, die.handle, &offset) ? offset : 0;
}

uint16_t hotline_die_tag(struct hotline_die die)
{
    Dwarf_Half tag;
    return TRY(die.dwarf, dwarf_tag, die.handle, &tag) ? tag : 0;
}

struct attribute {
    Dwarf_Attribute handle;
    Dwarf_Half form;
};

static bool find_attribute(struct hotline_die die, uint16_t name, struct attribute *attribute)
{
    if (!die.handle || !TRY(die.dwarf, dwarf_attr, die.handle, name, &attribute->handle))
        return false;
    if (!TRY(die.dwarf, dwarf_whatform, attribute->handle, &attribute->form))
        attribute->form = 0;
    return true;
}

static struct hotline_value read_value(struct hotline_dwarf *dwarf, struct attribute attribute)
{
    Dwarf_Unsigned number = 0;
    Dwarf_Signed signed_number = 0;
    enum hotline_value_kind kind = HOTLINE_VALUE_NUMBER;
    bool found;
    switch (attribute.form) {
    case DW_FORM_addr:
        kind = HOTLINE_VALUE_ADDRESS;
        found = TRY(dwarf, dwarf_formaddr, attribute.handle, &number);
        break;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        kind = HOTLINE_VALUE_INDEX;
        found = TRY(dwarf, dwarf_get_debug_addr_index, attribute.handle, &number);
        break;
    case DW_FORM_rnglistx:
        kind = HOTLINE_VALUE_INDEX;
        found = TRY(dwarf, dwarf_formudata, attribute.handle, &number);
        break;
    case DW_FORM_sec_offset:
        found = TRY(dwarf, dwarf_global_formref, attribute.handle, &number);
        break;
    case DW_FORM_sdata:
    case DW_FORM_implicit_const: /* gcc's call sites; dwarf_formudata of 20210528 refuses it */
        found = TRY(dwarf, dwarf_formsdata, attribute.handle, &signed_number);
        number = (Dwarf_Unsigned)signed_number;
        break;
    default:
        found = TRY(dwarf, dwarf_formudata, attribute.handle, &number);
    }
    return found ? (struct hotline_value){kind, number} : (struct hotline_value){0};
}

struct hotline_value hotline_die_value(struct hotline_die die, uint16_t attribute)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return (struct hotline_value){0};
    const struct hotline_value value = read_value(die.dwarf, found);
    dwarf_dealloc_attribute(found.handle);
    return value;
}

const char *hotline_die_string(struct hotline_die die, uint16_t attribute)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return NULL;
    const struct hotline_dwarf *supplement = die.dwarf->supplement;
    const char *text = NULL;
    char *own;
    Dwarf_Off offset;
    if (found.form != DW_FORM_GNU_strp_alt && found.form != DW_FORM_strp_sup)
        text = TRY(die.dwarf, dwarf_formstring, found.handle, &own) ? own : NULL;
    else if (supplement && TRY(die.dwarf, dwarf_global_formref, found.handle, &offset))
        text = hotline_string_at(hotline_dwarf_bytes(supplement, HOTLINE_DEBUG_STR), offset);
    dwarf_dealloc_attribute(found.handle);
    return text;
}

static bool read_reference(struct hotline_die die, struct attribute attribute, Dwarf_Off *offset)
{
    if (attribute.form != DW_FORM_ref_sup4 && attribute.form != DW_FORM_ref_sup8)
        return attribute.form != DW_FORM_ref_sig8 &&
               TRY(die.dwarf, dwarf_global_formref, attribute.handle, offset);
    /* libdwarf does not decode these forms, but does tell where their bytes are. */
    if (!TRY(die.dwarf, dwarf_attr_offset, die.handle, attribute.handle, offset))
        return false;
    struct hotline_cursor in =
        hotline_cursor_at(hotline_dwarf_bytes(die.dwarf, HOTLINE_DEBUG_INFO), *offset);
    *offset = hotline_cursor_unsigned(&in, attribute.form == DW_FORM_ref_sup4 ? 4 : 8);
    return !in.failed;
}

bool hotline_die_reference(struct hotline_die die, uint16_t attribute,
                           struct hotline_die_place *target)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return false;
    const bool is_shared = found.form == DW_FORM_GNU_ref_alt || found.form == DW_FORM_ref_sup4 ||
                           found.form == DW_FORM_ref_sup8;
    struct hotline_dwarf *dwarf = is_shared ? die.dwarf->supplement : die.dwarf;
    Dwarf_Off offset;
    const bool is_valid = dwarf && read_reference(die, found, &offset);
    dwarf_dealloc_attribute(found.handle);
    if (is_valid)
        *target = (struct hotline_die_place){dwarf, offset};
    return is_valid;
}

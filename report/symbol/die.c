/* libdwarf gets its sections through the object-access interface, so it neither parses ELF nor
 * copies or decompresses anything. Each unit gets a handle of its own, which sees only that unit's
 * part of .debug_info: to reach a unit, libdwarf would otherwise read all those before it. */
#include "symbol/die.h"

#include "elf/cursor.h"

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

struct hotline_dwarf_unit {
    struct hotline_dwarf *dwarf;
    uint64_t offset; /* in .debug_info */
    struct hotline_bytes bytes;
    size_t index;
    access_interface access;
    Dwarf_Debug handle; /* NULL until the unit is needed */
    Dwarf_Error error;
};

struct hotline_dwarf {
    struct hotline_dwarf_sections sections;
    struct hotline_dwarf *supplement;
    GPtrArray *units;      /* by offset, as far as they were needed */
    uint64_t listed_bytes; /* of .debug_info */
    bool is_damaged;
};

/* As in ELF, section 0 is empty. The sections after HOTLINE_DEBUG_ADDR we decode ourselves. */
enum {
    SHOWN_SECTIONS = 1 + HOTLINE_DEBUG_ADDR + 1
};

static struct hotline_bytes shown_bytes(const struct hotline_dwarf_unit *unit, section_index index)
{
    if (index == 1 + HOTLINE_DEBUG_INFO)
        return unit->bytes;
    return index ? unit->dwarf->sections.bytes[index - 1] : (struct hotline_bytes){0};
}

static const char *shown_name(const struct hotline_dwarf_unit *unit, section_index index)
{
    return shown_bytes(unit, index).size
               ? hotline_dwarf_section_name((enum hotline_dwarf_section)(index - 1),
                                            unit->dwarf->sections.is_split)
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

static bool succeeded(struct hotline_dwarf_unit *unit, int status)
{
    if (unit->error) {
        dwarf_dealloc_error(unit->handle, unit->error);
        unit->error = NULL;
    }
    return status == DW_DLV_OK;
}

/* Calls a libdwarf function, whose last argument is always the error. */
#define TRY(unit, function, ...) succeeded(unit, function(__VA_ARGS__, &(unit)->error))

static bool walked(struct hotline_dwarf_unit *unit, int status)
{
    unit->dwarf->is_damaged |= status == DW_DLV_ERROR;
    return succeeded(unit, status);
}

/* The same for a step through the tree, which only damage can make fail. */
#define WALK(unit, function, ...) walked(unit, function(__VA_ARGS__, &(unit)->error))

struct hotline_dwarf *hotline_dwarf_create(const struct hotline_dwarf_sections *sections,
                                           struct hotline_dwarf *supplement)
{
    struct hotline_dwarf *dwarf = g_new(struct hotline_dwarf, 1);
    *dwarf = (struct hotline_dwarf){*sections, supplement, g_ptr_array_new_with_free_func(g_free),
                                    .is_damaged = false};
    return dwarf;
}

static struct hotline_dwarf_unit *unit_at(const struct hotline_dwarf *dwarf, size_t index)
{
    return dwarf->units->pdata[index];
}

void hotline_dwarf_destroy(struct hotline_dwarf *dwarf)
{
    if (!dwarf)
        return;
    for (size_t i = 0; i < dwarf->units->len; i++)
        hotline_dwarf_close_unit(dwarf, i);
    g_ptr_array_unref(dwarf->units);
    g_free(dwarf);
}

bool hotline_dwarf_is_damaged(const struct hotline_dwarf *dwarf)
{
    return dwarf->is_damaged;
}

/* Adds units to the list until one holds the offset. */
static void list_units(struct hotline_dwarf *dwarf, uint64_t last_offset)
{
    const struct hotline_bytes info = dwarf->sections.bytes[HOTLINE_DEBUG_INFO];
    while (dwarf->listed_bytes <= last_offset && dwarf->listed_bytes < info.size) {
        const uint64_t start = dwarf->listed_bytes;
        struct hotline_cursor rest = hotline_cursor_at(info, start);
        size_t offset_bytes;
        if (hotline_cursor_record(&rest, &offset_bytes).left == 0) {
            dwarf->is_damaged |= rest.failed;
            dwarf->listed_bytes = info.size;
            return;
        }
        dwarf->listed_bytes = info.size - rest.left;
        const struct hotline_dwarf_unit unit = {
            .dwarf = dwarf,
            .offset = start,
            .bytes = {info.data + start, dwarf->listed_bytes - start},
            .index = dwarf->units->len};
        g_ptr_array_add(dwarf->units, g_memdup2(&unit, sizeof unit));
    }
}

size_t hotline_dwarf_unit_count(struct hotline_dwarf *dwarf)
{
    list_units(dwarf, UINT64_MAX);
    return dwarf->units->len;
}

uint64_t hotline_dwarf_unit_offset(const struct hotline_dwarf *dwarf, size_t index)
{
    return unit_at(dwarf, index)->offset;
}

static int compare_offset_with_unit(const void *key, const void *item)
{
    const uint64_t offset = *(const uint64_t *)key;
    const struct hotline_dwarf_unit *unit = *(void *const *)item;
    return offset < unit->offset ? -1 : offset - unit->offset >= unit->bytes.size;
}

static struct hotline_dwarf_unit *unit_holding(struct hotline_dwarf *dwarf, uint64_t offset)
{
    list_units(dwarf, offset);
    void *const *found = dwarf->units->len
                             ? bsearch(&offset, dwarf->units->pdata, dwarf->units->len,
                                       sizeof(void *), compare_offset_with_unit)
                             : NULL;
    return found ? *found : NULL;
}

bool hotline_dwarf_find_unit(struct hotline_dwarf *dwarf, uint64_t offset, size_t *index)
{
    const struct hotline_dwarf_unit *unit = unit_holding(dwarf, offset);
    if (!unit || unit->offset != offset)
        return false;
    *index = unit->index;
    return true;
}

static bool open_unit(struct hotline_dwarf_unit *unit)
{
    if (unit->handle)
        return true;
    unit->access = (access_interface){unit, &methods};
    /* We free every object, so libdwarf need not track them, which would double its time. */
    dwarf_set_de_alloc_flag(0);
    Dwarf_Debug handle;
    if (TRY(unit, dwarf_object_init_b, &unit->access, NULL, NULL,
            unit->dwarf->sections.is_split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_BASE, &handle))
        unit->handle = handle;
    return unit->handle != NULL;
}

void hotline_dwarf_close_unit(struct hotline_dwarf *dwarf, size_t index)
{
    struct hotline_dwarf_unit *unit = unit_at(dwarf, index);
    if (!unit->handle)
        return;
#ifdef DW_LIBDWARF_VERSION
    dwarf_object_finish(unit->handle);
#else
    dwarf_object_finish(unit->handle, &unit->error);
#endif
    unit->handle = NULL;
}

struct hotline_bytes hotline_die_section(struct hotline_die die, enum hotline_dwarf_section section)
{
    return die.unit->dwarf->sections.bytes[section];
}

struct hotline_die hotline_die_sibling(struct hotline_die die)
{
    Dwarf_Die sibling;
    const bool found =
        WALK(die.unit, dwarf_siblingof_b, die.unit->handle, die.handle, true, &sibling);
    return (struct hotline_die){die.unit, found ? sibling : NULL};
}

struct hotline_die hotline_dwarf_unit_root(struct hotline_dwarf *dwarf, size_t index,
                                           struct hotline_unit_header *header)
{
    struct hotline_dwarf_unit *unit = unit_at(dwarf, index);
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Off abbrev_offset;
    Dwarf_Half extension_size, type;
    Dwarf_Sig8 signature = {0};
    if (!open_unit(unit) ||
        !WALK(unit, dwarf_next_cu_header_d, unit->handle, true, &length, &header->version,
              &abbrev_offset, &header->address_bytes, &header->offset_bytes, &extension_size,
              &signature, &type_offset, &next, &type))
        return (struct hotline_die){unit, NULL};
    /* The sibling of no entry is the root of the current unit. */
    const struct hotline_die root = hotline_die_sibling((struct hotline_die){unit, NULL});
    struct hotline_cursor id = {(const uint8_t *)signature.signature, sizeof signature, false};
    header->dwo_id = header->version >= 5 ? hotline_cursor_unsigned(&id, sizeof signature)
                                          : hotline_die_value(root, DW_AT_GNU_dwo_id).number;
    return root;
}

struct hotline_die hotline_die_at(struct hotline_die_place place)
{
    struct hotline_dwarf_unit *unit = unit_holding(place.dwarf, place.offset);
    Dwarf_Die die;
    const bool found =
        unit && open_unit(unit) &&
        TRY(unit, dwarf_offdie_b, unit->handle, place.offset - unit->offset, true, &die);
    return (struct hotline_die){unit, found ? die : NULL};
}

struct hotline_die hotline_die_child(struct hotline_die die)
{
    Dwarf_Die child;
    const bool found = die.handle && WALK(die.unit, dwarf_child, die.handle, &child);
    return (struct hotline_die){die.unit, found ? child : NULL};
}

void hotline_die_fini(struct hotline_die *die)
{
    g_clear_pointer(&die->handle, dwarf_dealloc_die);
}

uint64_t hotline_die_offset(struct hotline_die die)
{
    Dwarf_Off offset;
    return TRY(die.unit, dwarf_dieoffset, die.handle, &offset) ? offset : 0;
}

uint16_t hotline_die_tag(struct hotline_die die)
{
    Dwarf_Half tag;
    return TRY(die.unit, dwarf_tag, die.handle, &tag) ? tag : 0;
}

struct attribute {
    Dwarf_Attribute handle;
    Dwarf_Half form;
};

static bool find_attribute(struct hotline_die die, uint16_t name, struct attribute *attribute)
{
    if (!die.handle || !TRY(die.unit, dwarf_attr, die.handle, name, &attribute->handle))
        return false;
    if (!TRY(die.unit, dwarf_whatform, attribute->handle, &attribute->form))
        attribute->form = 0;
    return true;
}

static struct hotline_value read_value(struct hotline_dwarf_unit *unit, struct attribute attribute)
{
    Dwarf_Unsigned number = 0;
    Dwarf_Signed signed_number = 0;
    enum hotline_value_kind kind = HOTLINE_VALUE_NUMBER;
    bool found;
    switch (attribute.form) {
    case DW_FORM_addr:
        kind = HOTLINE_VALUE_ADDRESS;
        found = TRY(unit, dwarf_formaddr, attribute.handle, &number);
        break;
    case DW_FORM_addrx:
    case DW_FORM_addrx1:
    case DW_FORM_addrx2:
    case DW_FORM_addrx3:
    case DW_FORM_addrx4:
    case DW_FORM_GNU_addr_index:
        kind = HOTLINE_VALUE_INDEX;
        found = TRY(unit, dwarf_get_debug_addr_index, attribute.handle, &number);
        break;
    case DW_FORM_rnglistx:
    case DW_FORM_loclistx:
        kind = HOTLINE_VALUE_INDEX;
        found = TRY(unit, dwarf_formudata, attribute.handle, &number);
        break;
    case DW_FORM_sec_offset:
        found = TRY(unit, dwarf_global_formref, attribute.handle, &number);
        break;
    case DW_FORM_sdata:
    case DW_FORM_implicit_const: /* gcc's call sites; dwarf_formudata of 20210528 refuses it */
        found = TRY(unit, dwarf_formsdata, attribute.handle, &signed_number);
        number = (Dwarf_Unsigned)signed_number;
        break;
    default:
        found = TRY(unit, dwarf_formudata, attribute.handle, &number);
    }
    return found ? (struct hotline_value){kind, number} : (struct hotline_value){0};
}

struct hotline_value hotline_die_value(struct hotline_die die, uint16_t attribute)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return (struct hotline_value){0};
    const struct hotline_value value = read_value(die.unit, found);
    dwarf_dealloc_attribute(found.handle);
    return value;
}

const char *hotline_die_string(struct hotline_die die, uint16_t attribute)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return NULL;
    const struct hotline_dwarf *supplement = die.unit->dwarf->supplement;
    const char *text = NULL;
    char *own;
    Dwarf_Off offset;
    if (found.form != DW_FORM_GNU_strp_alt && found.form != DW_FORM_strp_sup)
        text = TRY(die.unit, dwarf_formstring, found.handle, &own) ? own : NULL;
    else if (supplement && TRY(die.unit, dwarf_global_formref, found.handle, &offset))
        text = hotline_string_at(supplement->sections.bytes[HOTLINE_DEBUG_STR], offset);
    dwarf_dealloc_attribute(found.handle);
    return text;
}

static bool read_reference(struct hotline_die die, struct attribute attribute, Dwarf_Off *offset)
{
    if (attribute.form != DW_FORM_ref_sup4 && attribute.form != DW_FORM_ref_sup8)
        return attribute.form != DW_FORM_ref_sig8 &&
               TRY(die.unit, dwarf_global_formref, attribute.handle, offset);
    /* libdwarf does not decode these forms, but does tell where their bytes are. */
    if (!TRY(die.unit, dwarf_attr_offset, die.handle, attribute.handle, offset))
        return false;
    struct hotline_cursor in = hotline_cursor_at(die.unit->bytes, *offset);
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
    struct hotline_dwarf *dwarf = is_shared ? die.unit->dwarf->supplement : die.unit->dwarf;
    Dwarf_Off offset;
    const bool is_valid = dwarf && read_reference(die, found, &offset);
    dwarf_dealloc_attribute(found.handle);
    const bool is_local = !is_shared && found.form != DW_FORM_ref_addr;
    if (is_valid)
        *target = (struct hotline_die_place){dwarf, offset + (is_local ? die.unit->offset : 0)};
    return is_valid;
}

bool hotline_die_block(struct hotline_die die, uint16_t attribute, struct hotline_bytes *block)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return false;
    Dwarf_Unsigned size = 0;
    Dwarf_Ptr data = NULL;
    Dwarf_Block *old;
    bool is_valid = false;
    if (found.form == DW_FORM_exprloc) {
        is_valid = TRY(die.unit, dwarf_formexprloc, found.handle, &size, &data);
    } else if (found.form == DW_FORM_block1 && TRY(die.unit, dwarf_formblock, found.handle, &old)) {
        size = old->bl_len;
        data = old->bl_data;
        is_valid = true;
        dwarf_dealloc(die.unit->handle, old, DW_DLA_BLOCK);
    }
    dwarf_dealloc_attribute(found.handle);
    struct hotline_cursor in =
        hotline_cursor_at(die.unit->bytes, (uintptr_t)data - (uintptr_t)die.unit->bytes.data);
    in = hotline_cursor_take(&in, size);
    *block = (struct hotline_bytes){in.next, in.left};
    return is_valid;
}

bool hotline_die_flag(struct hotline_die die, uint16_t attribute)
{
    struct attribute found;
    if (!find_attribute(die, attribute, &found))
        return false;
    Dwarf_Bool flag;
    const bool is_set = TRY(die.unit, dwarf_formflag, found.handle, &flag) && flag;
    dwarf_dealloc_attribute(found.handle);
    return is_set;
}

struct hotline_die_place hotline_die_place_of(struct hotline_die die)
{
    return (struct hotline_die_place){die.unit->dwarf, die.unit->offset + hotline_die_offset(die)};
}

struct hotline_die_place hotline_die_root_place(struct hotline_die die)
{
    Dwarf_Off offset;
    const bool found = TRY(die.unit, dwarf_CU_dieoffset_given_die, die.handle, &offset);
    return (struct hotline_die_place){die.unit->dwarf, die.unit->offset + (found ? offset : 0)};
}

unsigned hotline_die_place_hash(const void *place)
{
    const struct hotline_die_place *key = place;
    return (unsigned)(key->offset + (uintptr_t)key->dwarf);
}

int hotline_die_places_equal(const void *left, const void *right)
{
    const struct hotline_die_place *a = left, *b = right;
    return a->dwarf == b->dwarf && a->offset == b->offset;
}

bool hotline_die_next_child(struct hotline_die parent, struct hotline_die *child)
{
    const struct hotline_die last = child->handle ? *child : parent;
    struct hotline_die next = child->handle ? hotline_die_sibling(last) : hotline_die_child(last);
    /* A damaged link must not lead in circles. */
    if (next.handle && hotline_die_offset(next) <= hotline_die_offset(last))
        hotline_die_fini(&next);
    hotline_die_fini(child);
    *child = next;
    return next.handle != NULL;
}

bool hotline_die_origins_next(struct hotline_die_origins *origins)
{
    enum {
        MOST_HOPS = 16 /* a damaged file may have a cycle */
    };
    struct hotline_die_place next;
    if (origins->hops == MOST_HOPS ||
        !(hotline_die_reference(origins->die, DW_AT_abstract_origin, &next) ||
          hotline_die_reference(origins->die, DW_AT_specification, &next)))
        return false;
    hotline_die_origins_fini(origins);
    origins->die = hotline_die_at(next);
    origins->hops++;
    return true;
}

void hotline_die_origins_fini(struct hotline_die_origins *origins)
{
    if (origins->hops)
        hotline_die_fini(&origins->die);
}

struct hotline_die_identity hotline_die_identity(struct hotline_die die)
{
    struct hotline_die_identity identity = {0};
    struct hotline_die_origins origins = {.die = die};
    do {
        if (!identity.name)
            identity.name = hotline_die_string(origins.die, DW_AT_name);
        if (!identity.type.dwarf)
            hotline_die_reference(origins.die, DW_AT_type, &identity.type);
    } while (!(identity.name && identity.type.dwarf) && hotline_die_origins_next(&origins));
    hotline_die_origins_fini(&origins);
    return identity;
}

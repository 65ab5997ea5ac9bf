#include "passes/inline/call_site.h"

/* Damaged metadata can make a chain circular. */
enum { MAX_FRAMES = 1 << 14 };

uint32_t site_base_discriminator(uint32_t encoded)
{
    bool is_probe = (encoded & 7) == 7 && encoded > 7;
    if (is_probe)
        return encoded & 0x10000000 ? encoded >> 16 & 7 : encoded >> 3 & 0xffff;
    if (encoded & 1)
        return 0;
    encoded >>= 1;
    return (encoded & 0x20 ? encoded >> 1 & 0xfe0 : 0) | (encoded & 0x1f);
}

bool site_walk_next(SiteWalk *walk, SiteFrame *frame)
{
    if (!walk->location || walk->depth == MAX_FRAMES)
        return false;
    IrLocation location = ir_location(walk->location);
    const MdNode *subprogram = ir_scope_subprogram(location.scope);
    frame->function = ir_subprogram_symbol(subprogram);
    frame->line_offset = location.line - (uint32_t)md_as_number(md_get(subprogram, KEY_LINE));
    frame->column = location.column;
    frame->discriminator = site_base_discriminator(ir_location_discriminator(walk->location));
    *walk = (SiteWalk){location.inlined_at, walk->depth + 1};
    return true;
}

void call_site_text(const MdNode *location, SiteFormat format, Buffer *out)
{
    SiteFrame frame;
    for (SiteWalk walk = {location}; site_walk_next(&walk, &frame);) {
        buffer_printf(out, "%s%.*s:%u", walk.depth > 1 ? " @ " : "", BYTES_ARG(frame.function), frame.line_offset);
        if (format == SITE_LINE_COLUMN || format == SITE_LINE_COLUMN_DISCRIMINATOR)
            buffer_printf(out, ":%u", frame.column);
        if (frame.discriminator && (format == SITE_LINE_DISCRIMINATOR || format == SITE_LINE_COLUMN_DISCRIMINATOR))
            buffer_printf(out, ".%u", frame.discriminator);
    }
}

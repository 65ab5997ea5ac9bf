#include "passes/inline/call_site.h"

#include "passes/discriminator.h"

/* Damaged metadata can make a chain circular. */
enum { MAX_FRAMES = 1 << 14 };

bool site_walk_next(SiteWalk *walk, SiteFrame *frame)
{
    if (!walk->location || walk->depth == MAX_FRAMES)
        return false;
    IrLocation location = ir_location(walk->location);
    const MdNode *subprogram = ir_scope_subprogram(location.scope);
    frame->function = ir_subprogram_symbol(subprogram);
    frame->line_offset = location.line - (uint32_t)md_as_number(md_get(subprogram, KEY_LINE));
    frame->column = location.column;
    frame->discriminator = discriminator_base(ir_location_discriminator(walk->location), false);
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

# shellcheck shell=bash
python3 -B - "$ROOT/test/lit/carry/Inputs/version-1.profdata" <<'END'
import itertools, pathlib, struct, sys, zlib
file = pathlib.Path(sys.argv[1]).read_bytes()
section = file[file.index(b"pgoshape"):]
pathlib.Path("section").write_bytes(section)
entries, shapes = zlib.decompress(section[32:]), []
while entries:
    size, start = (entries[16], 17) if entries[16] < 128 else (entries[16] - 128 + 128 * entries[17], 18)
    shapes.append(struct.pack("<H", size) + entries[start:start + size])
    entries = entries[start + size:]
for number, (old, new) in enumerate(itertools.product(shapes, shapes)):
    pathlib.Path(f"pair-{number}").write_bytes(old + new + bytes(range(90, 0, -7)))
END

"""The largest project that we accept."""

FILE_BYTES = 4 * 1024 * 1024
SIDE_PIXELS = 8192
SHEET_PIXELS = 16384 * 8192  # of a sprite sheet, which is decoded whole
SHEET_CELLS = 65_536
FRAMES = 1_000_000
SEAMS = 100_000

STATES = 64
EDGES = 96
RINGS = 8
RING_STATES = 16
RING_STEPS = 128
UNITS = 256
SOURCES = 256

MANIFEST_BYTES = 1024 * 1024  # of an .avl file, as are the next two
CHUNKS = 1_000_000
RENDITIONS = 4

AVAL_FRAME_RATE = 60  # of a project and of each source; only `avl compile` refuses more
AVAL_RATE_DENOMINATOR = 1001

"""The current format's tables."""

APPLICATION_ID = int.from_bytes(b"FewF")
FORMAT_VERSION = 2

TABLES = {
    "settings": "key TEXT PRIMARY KEY, value TEXT NOT NULL",
    "people": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        key TEXT NOT NULL,
        search TEXT NOT NULL,
        own_id TEXT UNIQUE,
        metadata TEXT NOT NULL DEFAULT '{}'""",
    "pictures": "id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE",
    "jpegs": "picture INTEGER PRIMARY KEY, bytes BLOB NOT NULL",
    "descriptors": "picture INTEGER PRIMARY KEY, bytes BLOB NOT NULL",
    "photos": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person INTEGER,
        picture INTEGER NOT NULL UNIQUE,
        origin BLOB,
        file TEXT NOT NULL,
        box TEXT NOT NULL,
        confirmed INTEGER NOT NULL DEFAULT 0""",
    "dismissals": "kind TEXT NOT NULL, photo INTEGER NOT NULL, other INTEGER NOT NULL",
    "files": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path BLOB NOT NULL UNIQUE,
        stamp TEXT NOT NULL,
        sidecars TEXT NOT NULL,
        digest BLOB NOT NULL,
        search TEXT NOT NULL,
        sketch BLOB,
        width INTEGER NOT NULL,
        height INTEGER NOT NULL,
        taken TEXT,
        note TEXT""",
    "faces": """
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        file INTEGER NOT NULL,
        picture INTEGER,
        box TEXT NOT NULL,
        fault TEXT,
        drawn INTEGER NOT NULL DEFAULT 0,
        time REAL,
        start REAL,
        stop REAL,
        cluster INTEGER""",
    "frames": "face INTEGER NOT NULL, picture INTEGER NOT NULL",
    "rejections": "picture INTEGER NOT NULL, person INTEGER NOT NULL, UNIQUE (picture, person)",
    "ignored": "picture INTEGER PRIMARY KEY",
    "history": """
        step INTEGER NOT NULL,
        picture INTEGER NOT NULL,
        person INTEGER,
        state TEXT NOT NULL""",
    "roots": "path BLOB PRIMARY KEY",
    "outputs": "path BLOB NOT NULL, digest BLOB, person INTEGER",
    "copies": "place BLOB PRIMARY KEY, digest BLOB NOT NULL, source BLOB NOT NULL",
}
INDEXES = {
    "people_by_key": "people (key)",
    "photos_by_person": "photos (person)",
    "files_by_digest": "files (digest)",
    "faces_by_file": "faces (file)",
    "faces_by_picture": "faces (picture)",
    "frames_by_face": "frames (face)",
    "history_by_step": "history (step)",
}
# Rows are only ever appended to these, and erased where they lie. See `erasure`.
APPEND_ONLY = ("jpegs", "descriptors")


def statements() -> list[str]:
    return [
        *(f"CREATE TABLE {name} ({columns})" for name, columns in TABLES.items()),
        *(f"CREATE INDEX {name} ON {columns}" for name, columns in INDEXES.items()),
    ]

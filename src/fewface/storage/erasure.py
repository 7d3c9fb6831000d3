"""Leaving no byte of what was deleted, inside the transaction that deleted it.

`secure_delete` zeroes a deleted row, but not the copies that SQLite left when it moved the row
between pages. `VACUUM` would clear those, by copying every face to the system's temporary folder.
So the large tables are only appended to, which moves no row, and the small ones are written anew.
"""

from fewface.storage import schema
from fewface.storage.queries import ANY_OF, Queries, Settings, listed

# The large tables are written anew too, once this share of their rows is erased.
MOST_ERASED = 0.5


class Erasure(Queries):
    @property
    def _settings(self) -> Settings:
        return Settings(self._connection)

    def drop_unused(self) -> None:
        """Delete the pictures that nothing shows any more, and whatever refers to what is gone."""
        self._run("DELETE FROM frames WHERE face NOT IN (SELECT id FROM faces WHERE picture)")
        unused = self._column(
            "SELECT id FROM pictures EXCEPT SELECT picture FROM photos "
            "EXCEPT SELECT picture FROM faces EXCEPT SELECT picture FROM frames"
        )
        for table in schema.APPEND_ONLY:
            query = f"SELECT picture FROM {table} WHERE picture IN {ANY_OF}"
            for picture in self._column(query, listed(unused)):
                with self._connection.blobopen(table, "bytes", picture) as blob:
                    blob.write(bytes(len(blob)))
        self._run(f"DELETE FROM pictures WHERE id IN {ANY_OF}", listed(unused))
        self._settings.set(erased=(self._settings.get("erased") or 0) + len(unused))
        for table in ("rejections", "ignored", "history"):
            self._run(
                f"DELETE FROM {table} WHERE NOT EXISTS "
                f"(SELECT 1 FROM faces WHERE faces.picture = {table}.picture)"
            )
        self._run(
            "DELETE FROM dismissals WHERE photo NOT IN (SELECT id FROM photos) "
            "OR other NOT IN (SELECT id FROM photos)"
        )

    def scrub(self) -> None:
        """Clear the copies too. Its time grows with the rows, but not with their pictures."""
        self.drop_unused()
        erased = self._settings.get("erased")
        if is_sparse := erased >= MOST_ERASED * (
            erased + self._value("SELECT count(*) FROM pictures")
        ):
            self._settings.set(erased=0)
        for table in schema.TABLES:
            if table not in schema.APPEND_ONLY:
                self._write_anew(table, "1")
            elif is_sparse:
                self._write_anew(table, "picture IN (SELECT id FROM pictures)")

    def _write_anew(self, table: str, kept: str) -> None:
        # Emptying a table frees its pages whole, and freed pages are zeroed.
        self._run(f"CREATE TABLE spare AS SELECT * FROM {table} WHERE {kept} ORDER BY rowid")
        self._run(f"DELETE FROM {table}")
        self._run(f"INSERT INTO {table} SELECT * FROM spare")
        self._run("DROP TABLE spare")

"""Writes one damaged table with other programs, and reads repairs back with DuckDB. containers.rs runs it."""
import datetime
import decimal
import sqlite3
import sys
import uuid

ROWS = 3000


def names():
    """Every hundredth is garbled, and one is Latin-1."""
    for row in range(ROWS):
        if row == 1234:
            yield b"Gr\xfc\xdfe aus K\xf6ln"
        else:
            yield ("Herr MÃ¼ller" if row % 100 == 7 else 'Zoë "Z",\nGarcía').encode()


def write():
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq
    from odf import opendocument, table, text

    raw = pa.array(names(), pa.binary()).view(pa.string())
    blobs = [b"\xff\xc3\x83\xc2\xa9\0"] * ROWS
    damaged = pa.table({"id": range(ROWS), "name": raw, "blob": blobs})
    for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]:
        pq.write_table(damaged, f"data/{codec}.parquet", compression=codec, row_group_size=700)
    pq.write_table(damaged, "data/v2.parquet", data_page_version="2.0", use_dictionary=False)
    moment = datetime.datetime(2024, 2, 29, 12, 30, 1, 500000)
    pq.write_table(pa.table({
        "tags": [["a", "un cafÃ©"], [], None, [None]],
        "grid": [[[1, 2], [], None], [[3]], None, []],
        "address": [{"city": "KÃ¶ln", "zip": 1}, None, {"city": None, "zip": 2}, {"city": "", "zip": 3}],
        "price": [decimal.Decimal("-0.05"), decimal.Decimal("12.30"), None, None],
        "day": [moment.date(), None, None, None],
        "at": [moment, None, None, None],
        "big": pa.array([2**64 - 1, None, None, None], pa.uint64()),
        "key": pa.array([uuid.UUID(int=255).bytes, None, None, None], pa.uuid()),
    }), "nested.parquet")

    database = sqlite3.connect("data/app.db")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute('CREATE TABLE "us""ers" (id INTEGER, name TEXT, blob BLOB)')
    database.executemany('INSERT INTO "us""ers" VALUES (?, CAST(? AS TEXT), ?)', zip(range(ROWS), names(), blobs))
    database.commit()
    database.close()

    valid = [name.decode(errors="ignore") for name in names()]
    book = openpyxl.Workbook()
    book.active.title = "People"
    book.active.append(["id", "name", "born"])
    for row, name in enumerate(valid):
        book.active.append([row, name, moment.date()])
    book.create_sheet("Notes")["C5"] = "un cafÃ©"
    book.save("data/book.xlsx")

    sheet = table.Table(name="People")
    for values in [("id", "name"), *enumerate(valid)]:
        row = table.TableRow()
        for value in values:
            cell = table.TableCell(valuetype="string")
            cell.addElement(text.P(text=str(value)))
            row.addElement(cell)
        sheet.addElement(row)
    document = opendocument.OpenDocumentSpreadsheet()
    document.spreadsheet.addElement(sheet)
    document.save("data/book.ods")


def load():
    import duckdb

    for path in sys.argv[2:]:
        loaded = duckdb.sql("FROM query_table(?)", params=[path])
        mended = loaded.filter("name = 'Herr Müller'")
        print(len(loaded), len(loaded.columns), len(mended))


{"write": write, "load": load}[sys.argv[1]]()

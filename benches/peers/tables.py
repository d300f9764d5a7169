"""Writes the lines of a text as a table in a container, or times DuckDB on one. tables.rs runs it."""
import itertools
import sqlite3
import sys
import time

job, path = sys.argv[1:3]

if job == "duckdb":
    import duckdb

    # A length alone could be answered without reading the strings.
    started = time.perf_counter()
    # With its usual buffer, its parallel reader gives up on cells of several lines.
    csv = "read_csv(?, buffer_size = 64000000)"
    reader = {"parquet": "read_parquet(?)", "csv": csv, "jsonl": "read_ndjson(?)"}[path.rsplit(".")[-1]]
    duckdb.execute(f"SELECT max(hash(text)) FROM {reader}", [path]).fetchall()
    print(time.perf_counter() - started)
    sys.exit()

lines = (line.rstrip("\n") for _ in range(int(sys.argv[4])) for line in open(sys.argv[3], encoding="utf-8"))
if job == "parquet":
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, pa.schema({"text": pa.string()}), use_dictionary=False) as writer:
        while group := list(itertools.islice(lines, 200_000)):
            writer.write_table(pa.table({"text": group}))
elif job == "db":
    with sqlite3.connect(path) as database:
        database.execute("CREATE TABLE lines (id INTEGER, text TEXT)")
        database.executemany("INSERT INTO lines VALUES (?, ?)", enumerate(lines))

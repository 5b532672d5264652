"""Every public view as a Parquet file."""

from pathlib import Path

from viewer.data.errors import UsageError, cause_of
from viewer.data.export.files import inputs_of, replacing
from viewer.data.index.access import rows
from viewer.data.run import Run


def dump(run: Run, folder: Path) -> list[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"The folder {folder} cannot be made: {cause_of(error)}.") from error
    views = rows(run, "SELECT view_name FROM duckdb_views() WHERE NOT internal AND schema_name = 'main' ORDER BY 1")
    # Keeping the order of millions of rows would hold them all in memory.
    rows(run, "SET preserve_insertion_order = false")
    try:
        for (view,) in views:
            with replacing(folder / f"{view}.parquet", inputs_of(run)) as draft:
                run.sql(f"FROM {view}").write_parquet(str(draft), use_tmp_file=False)
    finally:
        rows(run, "SET preserve_insertion_order = true")
    return [folder / f"{view}.parquet" for (view,) in views]

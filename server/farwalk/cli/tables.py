"""What the commands that read and write tables share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from farwalk.errors import InputError

InputArgument = Annotated[
    Path,
    typer.Argument(
        metavar="INPUT", help="A .parquet or .csv table, an .mcap recording, or a folder of .mcap."
    ),
]
TableOption = Annotated[
    Path, typer.Option(metavar="FILE", help="A .parquet or .csv file to write.")
]


def check_out(out: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that cannot be written, or must not be, before the work is done."""
    from farwalk.recording.tables import check_table_name

    check_table_name(out)
    for file in inputs:
        if out.exists() and file.exists() and out.samefile(file):
            raise InputError(f"writing {out} would overwrite the input, {file}")

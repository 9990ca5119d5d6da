"""`reports/cells/`: a file for each cell of the grid, and the pictures that they share."""

import re
from pathlib import Path

from abe.model.cells import CELL_PATTERN, FOLDER, PICTURE_PATTERN, cell_id
from abe.model.errors import UsageError
from abe.model.summary import ExperimentResult, Result
from abe.report.files import PARTIAL_PREFIX, as_json, discard, write_whole
from abe.report.reading import MEGABYTE, read_bytes, read_cell


def write_cells(result: Result, reports: Path) -> None:
    """Also points each experiment at its file."""
    pictures: set[str] = set()
    for experiment in result.summary.experiments:
        cell = result.cells.get(cell_id(experiment.endpoint, experiment.fault))
        experiment.evidence = cell.path if cell else None
        if cell:
            write_whole(reports / cell.path, as_json(cell, indent=None))
            pictures.update(each.file for each in cell.pictures)
    for name in pictures:
        write_whole(reports / FOLDER / name, result.pictures[name])


def remove_cells(folder: Path) -> None:
    """What people have put there stays."""
    if folder.is_symlink():
        folder.unlink()
    elif folder.is_dir():
        for file in folder.iterdir():
            is_a_cell = re.match(CELL_PATTERN, file.name.removesuffix(".json"))
            if is_a_cell or re.match(PICTURE_PATTERN, file.name) or file.name.startswith(PARTIAL_PREFIX):
                discard(file)
        if not any(folder.iterdir()):
            folder.rmdir()


def take_cell(result: Result, experiment: ExperimentResult, reports: Path) -> None:
    """From a shard. The file's name is worked out anew, so that a summary from elsewhere cannot choose it."""
    folder, advice = reports / FOLDER, "Download the shard again."

    def plain(name: str) -> Path:
        if folder.is_symlink() or (folder / name).is_symlink():
            raise UsageError(f"{folder / name} is a link, which ABE never writes. {advice}")
        return folder / name

    cell = read_cell(plain(f"{cell_id(experiment.endpoint, experiment.fault)}.json"))
    result.cells[cell.id] = cell
    for name in {each.file for each in cell.pictures} - result.pictures.keys():
        result.pictures[name] = read_bytes(plain(name), MEGABYTE, advice)

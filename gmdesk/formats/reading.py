"""Reading any file: choosing its format, and naming the file in what goes wrong."""

from pathlib import Path

from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.limits import MAX_FILE_BYTES
from gmdesk.core.progress import Progress, silent
from gmdesk.core.sheet import Sheet
from gmdesk.formats import delimited, tps, workbook
from gmdesk.formats.source import ReadOptions, Source

# In the order in which they are tried. Any text that is nothing else is a table.
FORMATS = (workbook.FORMAT, tps.FORMAT, delimited.FORMAT)


def read_file(path: Path, options: ReadOptions, progress: Progress = silent) -> Sheet:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"It is larger than {MAX_FILE_BYTES >> 30} GB.")
        source = Source(path, path.read_bytes(), options, progress)
        return next(each for each in FORMATS if each.recognises(source)).read(source)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {(error.strerror or str(error)).lower()}.") from None
    except AmbiguousInput as error:
        raise AmbiguousInput(f"{path.name}: {_continued(error.question)}", error.option, error.answers) from None
    except InputError as error:
        raise InputError(f"{path.name} cannot be read: {_continued(str(error))}") from None


def _continued(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]

"""Write files so that a failure loses nothing."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fewlabels.errors import InputError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A scratch path that replaces `path` once the block has succeeded."""
    target, kept = Path(path).resolve(), False
    scratch = _beside(target)
    try:
        # An earlier file may be private, so its successor is private until it is whole.
        scratch.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        try:
            yield scratch
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, scratch)
            kept = True  # The target may have been opened in Excel meanwhile.
            scratch.replace(target)
        finally:
            if not kept:
                scratch.unlink(missing_ok=True)
    except OSError as error:
        reason = (error.strerror or str(error)) + (f". It is saved as {scratch}" if kept else "")
        raise OSError(error.errno, reason, str(path)) from error


def _beside(target: Path) -> Path:
    """On Windows, a file moved out of a temporary folder would keep its owner-only rights."""
    return target.with_name(f"{target.stem[:40]}-{secrets.token_hex(4)}{target.suffix[:10]}")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path]) -> None:
    """Raise InputError unless each output can be written, and is a file of its own."""
    taken = dict.fromkeys(inputs, "an input")
    for path in filter(None, outputs):
        for other, role in taken.items():
            if _same_file(path, other):
                raise InputError(f"{path} is also {role}. Give each output a name of its own")
        target = path.resolve()
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {target.parent}")
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file")
        try:
            _try_writing(target)
        except OSError as error:
            advice = ". If it is open in another program, close it" if target.exists() else ""
            raise InputError(f"Cannot write {path}: {error.strerror}{advice}") from error
        taken[path] = "another output"


def _try_writing(target: Path) -> None:
    """Only trying finds a lock, a bad name or a Windows access rule: `os.access` sees none."""
    if target.exists():
        target.open("rb+").close()
        target = _beside(target)
    target.touch(exist_ok=False)
    target.unlink()


def refuse_to_replace(path: Path | None, kind: str, is_kind: Callable[[Path], bool]) -> None:
    """Raise InputError if `path` holds something other than an earlier file of this `kind`."""
    if path and path.is_file() and path.stat().st_size and not is_kind(path):
        raise InputError(f"{path} exists and is not {kind}. Choose another name, or delete it")


def _same_file(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return one.resolve() == other.resolve()

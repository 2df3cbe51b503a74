"""The state that `webmine serve` and `webmine run` share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from webmine.scheduling.confinement import Confinement
from webmine.scheduling.library import Library
from webmine.scheduling.passwords import SavedPasswords
from webmine.store.database import Store
from webmine.store.location import DEFAULT_FOLDER, FILE_NAME, store_location


@dataclass(frozen=True)
class Workspace:
    """A store, its data folder, and the saved configs that run against it."""

    store: Store
    folder: Path
    library: Library
    confinement: Confinement

    @classmethod
    def at(
        cls,
        store: Store,
        folder: Path | None = None,
        configs: Path | None = None,
        confinement: Confinement | None = None,
    ) -> Workspace:
        folder = (folder or _default_folder(store)).expanduser().absolute()
        passwords = SavedPasswords(folder / "passwords")
        confinement = replace(confinement or Confinement(), passwords=passwords)
        library = Library((configs or folder / "configs").expanduser().absolute(), confinement)
        return cls(store, folder, library, confinement)

    @property
    def passwords(self) -> SavedPasswords:
        return SavedPasswords(self.folder / "passwords")

    @property
    def output_folder(self) -> Path:
        """Where crawls run, and so where a config's `format` and its downloads are written."""
        return self.folder / "output"

    def run_folder(self, dataset: str) -> Path:
        return self.folder / "runs" / dataset

    def log_of(self, dataset: str, run: str) -> Path:
        return self.run_folder(dataset) / f"{run}.log"


def _default_folder(store: Store) -> Path:
    if not store.is_sqlite:
        return Path(store_location(Path(DEFAULT_FOLDER, FILE_NAME))).parent
    file = Path(store.location)
    # Any other folder may hold a `configs` of its own, which must not start running unasked.
    if file.parent.name == DEFAULT_FOLDER:
        return file.parent
    return file.with_name(f"{file.stem}-data")

"""The passwords that were typed into the web app: a file each, which only its owner can read."""

import os
import re
import secrets
from pathlib import Path

from webmine.errors import InputError, OutputError

MAX_PASSWORD_LENGTH, MAX_PASSWORDS = 1_000, 1_000

# The version of the format is in the name, which a config gives as `${env:NAME}`.
_PREFIX = "SAVED_PASSWORD_V1_"
_NAME = re.compile(rf"{_PREFIX}[0-9A-F]{{12}}")


class SavedPasswords:
    """The folder of passwords."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def all(self) -> dict[str, str]:
        try:
            files = (file for file in self._folder.glob("*") if _NAME.fullmatch(file.name))
            return {file.name: file.read_text("utf-8") for file in files}
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"{self._folder}: a password cannot be read: {error}") from None

    def add(self, password: str) -> str:
        """Return the name of the variable that stands for it."""
        if not (0 < len(password) <= MAX_PASSWORD_LENGTH and password.isprintable()):
            raise InputError(f"a password has 1 to {MAX_PASSWORD_LENGTH:,} printable characters")
        if len(self.all()) >= MAX_PASSWORDS:
            raise InputError(f"{self._folder}: holds {MAX_PASSWORDS:,} passwords; delete old ones")
        name = _PREFIX + secrets.token_hex(6).upper()
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            descriptor = os.open(self._folder / name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(password)
        except OSError as error:
            raise OutputError(f"{self._folder}: cannot be written: {error.strerror}") from None
        return name

    def remove(self, name: str) -> None:
        (self._folder / name).unlink(missing_ok=True)

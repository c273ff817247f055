"""What the command of a kind of advice is given."""

from typing import NamedTuple

from doxtrend.pipeline.answers.selection import caveat, key_of, missing_bytes
from doxtrend.pipeline.answers.weights import missing_weights
from doxtrend.pipeline.config.home import Home
from doxtrend.pipeline.database.connection import Connection, Row
from doxtrend.pipeline.model.release_key import ReleaseKey
from doxtrend.pipeline.terminal.output import say_notes, show_head


class Question(NamedTuple):
    """The release that the user asks about."""

    home: Home
    connection: Connection
    facts: Row

    @property
    def key(self) -> ReleaseKey:
        return key_of(self.facts)

    def show_doubts(self, form: str, *notes: str | None) -> None:
        """Says what the reader of any advice must know first, and then these notes."""
        say_notes([caveat(self.facts), missing_bytes(self.facts), *notes])
        show_head(missing_weights(self.connection, self.facts), form)

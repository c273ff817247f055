"""Keeping the tracebacks of bad input and of interrupts out of the terminal."""

import logging
import re
import traceback

# These errors carry a message for the user. A fault in doxtrend is of another class.
_FOR_THE_USER = re.compile(r"^(?:doxtrend\.[\w.]+|dagster\.[\w.]+\.Failure): (.*)", re.MULTILINE)


class _Logger(logging.Logger):
    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            error = record.exc_info and record.exc_info[1]
            lines = [record.getMessage(), *(traceback.format_exception(error) if error else ())]
            if found := _FOR_THE_USER.search("\n".join(lines)):
                record.msg, record.args, record.exc_info = found[1], (), None
        return bool(super().filter(record))


def log_errors_without_tracebacks() -> None:
    """Dagster makes its own loggers, and the runs that its UI launches take no others."""
    logging.setLoggerClass(_Logger)


def keep_interrupts_out_of_the_log() -> None:
    """Dagster's database logs a Ctrl-C that meets a closing connection, and then raises it."""
    logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())

"""Keeping users' text out of the log. Warnings and exceptions often quote it."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from nmt.system.messages import logger

_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


@contextmanager
def logging_only_errors() -> Iterator[None]:
    logger.addFilter(_is_error)
    try:
        yield
    finally:
        logger.removeFilter(_is_error)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The messages that `logging_only_errors` holds back from this task, for its own client to read."""
    messages: list[str] = []
    token = _collected.set(messages)
    try:
        yield messages
    finally:
        _collected.reset(token)


def log_failure(route: str, error: Exception) -> None:
    """Where it was raised, but not what it says."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s failed with %s:\n%s", route, type(error).__name__, trace.rstrip())


def _is_error(record: logging.LogRecord) -> bool:
    if (messages := _collected.get()) is not None:
        messages.append(record.getMessage())
    return record.levelno >= logging.ERROR

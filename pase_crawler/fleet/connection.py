"""Reach Redis, as scrapy-redis's settings describe it."""

import asyncio
import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry
from scrapy.settings import BaseSettings
from scrapy_redis.connection import get_redis_from_settings

from pase_crawler.configuration import text
from pase_crawler.errors import InputError

logger = logging.getLogger(__name__)
_T = TypeVar("_T")
_RETRY_SECONDS = 0.5
_WAITS = (10, 300)
"""Seconds for a server that has not answered yet, whose address may be wrong, and for one that has."""


def connect(settings: BaseSettings, *, waits: bool = False) -> Any:
    """With `waits`, its calls ride out a restart. Messages leave out the address, which may hold a password."""
    if not text(settings, "REDIS_URL"):
        raise InputError("Set REDIS_URL, such as redis://localhost:6379/0.")
    try:
        client = get_redis_from_settings(settings)
        for seconds in _WAITS if waits else ():
            client.set_retry(Retry(ConstantBackoff(_RETRY_SECONDS), int(seconds / _RETRY_SECONDS)))
            client.ping()
        client.ping()
    except (redis.RedisError, ValueError) as error:
        raise InputError(f"The Redis server at REDIS_URL cannot be used: {str(error).rstrip('.')}.") from None
    return client


def run_prefix(settings: BaseSettings) -> str:
    name = text(settings, "PASE_RUN")
    if not re.fullmatch(r"[\w.-]{0,80}", name):
        raise InputError(f"PASE_RUN may have only letters, digits, dots and hyphens, not {name!r}.")
    return f"pase:run:{name}" if name else "pase"


class RedisCaller:
    """Calls Redis off the reactor, and rides out its restarts."""

    def __init__(self, gives_up: Callable[[], bool]) -> None:
        self._threads, self._gives_up = ThreadPoolExecutor(4, thread_name_prefix="pase-redis"), gives_up
        self._is_away = False

    async def call(self, function: Callable[..., _T], *arguments: object) -> _T:
        while True:
            try:
                result = await asyncio.get_running_loop().run_in_executor(self._threads, partial(function, *arguments))
            except redis.RedisError as error:
                if self._gives_up():
                    raise
                if not self._is_away:
                    logger.warning("Waiting for Redis: %s", error)
                self._is_away = True
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                self._is_away = False
                return result

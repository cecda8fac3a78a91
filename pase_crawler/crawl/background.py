"""Keep parsing and matching off the reactor."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
# More threads would not compute faster, and would leave the reactor fewer turns at the interpreter lock.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="pase-match")


async def in_background(
    function: Callable[_Parameters, _Result], *arguments: _Parameters.args, **options: _Parameters.kwargs
) -> _Result:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, partial(function, *arguments, **options))

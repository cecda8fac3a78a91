"""PaSE finds a legal open copy of each cited paper and proves that it is that paper."""

from pase_crawler.errors import InputError
from pase_crawler.locating import locate

__all__ = ["InputError", "locate"]
__version__ = "0.1.0"

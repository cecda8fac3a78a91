"""PaSE finds a legal open copy of each cited paper and proves that it is that paper."""

__version__ = "0.1.0"

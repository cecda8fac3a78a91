"""What PaSE changes in Scrapy's output: the CSV feed, and the log."""

import json
import logging
from typing import Any
from urllib.parse import quote_plus

from scrapy.exporters import CsvItemExporter

from pase_crawler.sources import Source
from pase_crawler.spreadsheets import as_text

# They report each failed request, which the results explain better.
_NOISY_LOGGERS = (
    "scrapy.downloadermiddlewares.httpcompression",
    "scrapy.core.downloader",
    "scrapy.utils._download_handlers",
)


class CsvExporter(CsvItemExporter):
    """Programs can parse its cells, and spreadsheets can open them safely."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        return as_text(value) if isinstance(value, str) else super().serialize_field(field, name, value)


def tidy_log(level: object, sources: list[Source]) -> None:
    """Keep keys out of the log, where Scrapy prints whole addresses at its lower levels."""
    values = {value for source in sources for value in (source.key, source.email) if value}
    secrets = values | set(map(quote_plus, values))

    def hide_secrets(record: logging.LogRecord) -> bool:
        for secret in secrets:
            if secret in (message := record.getMessage()):
                record.msg, record.args = message.replace(secret, "[hidden]"), ()
        return True

    for handler in logging.root.handlers:
        handler.addFilter(hide_secrets)
    if level not in ("DEBUG", "INFO", logging.DEBUG, logging.INFO):
        for name in _NOISY_LOGGERS:
            logging.getLogger(name).setLevel(logging.CRITICAL)

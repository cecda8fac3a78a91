"""Write results as CSV that programs can parse and spreadsheets can open safely."""

import json
from typing import Any

from scrapy.exporters import CsvItemExporter

from pase_crawler.spreadsheets import as_text


class CsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        return as_text(value) if isinstance(value, str) else super().serialize_field(field, name, value)

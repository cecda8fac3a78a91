"""Write results as CSV that programs can parse and spreadsheets can open safely."""

import json
from typing import Any

from scrapy.exporters import CsvItemExporter

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


class CsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False)
        # Titles come from strangers' pages, and a spreadsheet would run one that looks like a formula.
        if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
            return f"'{value}"
        return super().serialize_field(field, name, value)

"""CSV, TSV and JSON files as people save them, with every broken record in plain sight."""

from clouddq_spark.engine.text_files.csv_reader import read_csv
from clouddq_spark.engine.text_files.json_reader import read_json
from clouddq_spark.engine.text_files.table import TextTable

__all__ = ["TextTable", "read_csv", "read_json"]

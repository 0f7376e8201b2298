"""Dataplex Auto DQ spec files, in YAML or JSON."""

from clouddq_spark.frontends.dataplex.loading import load_dataplex

__all__ = ["load_dataplex"]

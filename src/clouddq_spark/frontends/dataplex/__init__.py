"""Dataplex Auto DQ spec files, in YAML or JSON."""

from clouddq_spark.frontends.dataplex.loading import is_dataplex, load_dataplex

__all__ = ["is_dataplex", "load_dataplex"]

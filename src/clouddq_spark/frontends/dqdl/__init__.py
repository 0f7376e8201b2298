"""AWS Glue's Data Quality Definition Language."""

from clouddq_spark.frontends.dqdl.compiler import compile_ruleset, embedded_check
from clouddq_spark.frontends.dqdl.parser import parse
from clouddq_spark.frontends.dqdl.syntax import Ruleset

__all__ = ["Ruleset", "compile_ruleset", "embedded_check", "parse"]

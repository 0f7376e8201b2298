"""CloudDQ's YAML, with our short forms."""

from clouddq_spark.frontends.clouddq.loading import load_spec
from clouddq_spark.frontends.spec import Spec

__all__ = ["Spec", "load_spec"]

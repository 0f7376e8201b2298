"""What a rule comes to."""

from dataclasses import dataclass

from clouddq_spark.checks.row_tests import RowRule
from clouddq_spark.checks.tables import Rows
from clouddq_spark.frontends.dqdl.criteria import GlueCriterion
from clouddq_spark.frontends.dqdl.subject import Subject


@dataclass(frozen=True)
class Plan:
    criterion: GlueCriterion
    row_rule: RowRule | None = None


def filtered(subject: Subject) -> Rows | None:
    """The rule's rows if they are picked from the table. Picking none passes the rule."""
    return subject.rows if subject.rows.filters or subject.setting.incremental else None

"""Checks the data every night, and publishes it only if no rule of severity `error` fails.

Needs the connection `spark_default`, a Spark with Delta, and three Airflow variables:
`clouddq_dist` (the folder that `make dist` fills), `clouddq_spec` and `clouddq_summary_table`.
"""

from datetime import datetime, timedelta

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.sdk.exceptions import AirflowException, AirflowFailException


class DataQualityOperator(SparkSubmitOperator):
    """Retries a job that broke, but not one that found bad data: it would find the same again."""

    def execute(self, context):
        try:
            return super().execute(context)
        except AirflowException as error:
            if "Error code is: 3." in str(error):
                raise AirflowFailException("A data-quality rule failed.") from error
            raise


with DAG("data_quality", schedule="@daily", start_date=datetime(2025, 1, 1), catchup=False):
    check = DataQualityOperator(
        task_id="check",
        name="clouddq",
        application="{{ var.value.clouddq_dist }}/clouddq_driver.py",
        py_files="{{ var.value.clouddq_dist }}/clouddq_spark.zip",
        application_args=[
            "ALL",
            "{{ var.value.clouddq_spec }}",
            "--target_summary_table={{ var.value.clouddq_summary_table }}",
            # The same on every try, so a retry replaces the rows of the try before.
            "--invocation_id={{ dag.dag_id }}.{{ task.task_id }}.{{ run_id }}",
        ],
        retries=2,
        retry_delay=timedelta(minutes=5),
    )
    check >> BashOperator(task_id="publish", bash_command="echo 'The data is fit to publish.'")

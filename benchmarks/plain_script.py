"""What `tiny` is measured against: default PySpark counts a CSV file and appends a row to Delta.

python plain_script.py CSV TABLE [SETTING=VALUE ...]
"""

import sys

from pyspark.sql import SparkSession

if __name__ == "__main__":
    file, table, *settings = sys.argv[1:]
    spark = SparkSession.builder.config(map=dict(s.split("=", 1) for s in settings)).getOrCreate()
    rows = spark.read.csv(file, header=True).count()
    spark.sql(f"SELECT {rows} AS row_count").write.format("delta").mode("append").save(table)

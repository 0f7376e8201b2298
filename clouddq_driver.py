"""spark-submit --py-files clouddq_spark.zip clouddq_driver.py ALL spec.yaml [OPTIONS]"""

from clouddq_spark.cli.driver import main

if __name__ == "__main__":
    main()

from clouddq_spark.cli import main

main()

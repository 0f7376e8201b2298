"""What the job runs on: a Spark session and a file system."""

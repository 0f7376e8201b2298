"""Only the list of packages, as pyproject.toml cannot both find them and add one from elsewhere."""

from setuptools import find_namespace_packages, setup

templates = ["", *(f".{folder}" for folder in find_namespace_packages("sql_templates"))]
setup(
    packages=[
        *find_namespace_packages("src"),
        *(f"clouddq_spark.sql_templates{folder}" for folder in templates),
    ]
)

"""The nodes and fields of a spec. Both the loader and the JSON Schema are made from these."""

from clouddq_spark.frontends.builtins.definitions import BUILTINS
from clouddq_spark.frontends.builtins.rules import SETTINGS
from clouddq_spark.frontends.reading.scalars import ANY_SCALAR, FLAG, NAMES, NOTE, TEXT, choice
from clouddq_spark.frontends.reading.shapes import Field, ListOf, MapOf, Raw, Record

DATAPLEX_KEYS = ("projects", "locations", "lakes", "zones", "entities")

LOCATION = {
    "path": Field(TEXT, "A file, folder or URI. A relative path starts from this file's folder."),
    "table": Field(TEXT, "A catalog table, such as sales.orders."),
    "format": Field(TEXT, "A Spark source, such as csv, delta or jdbc."),
    "options": Field(MapOf(Raw(ANY_SCALAR)), "Options for the source."),
    "entity_uri": Field(TEXT, "A bigquery:// or dataplex:// URI."),
    "project_name": Field(TEXT, "The table's project."),
    "dataset_name": Field(TEXT, "The table's dataset."),
    "table_name": Field(TEXT, "The table's name."),
    "instance_name": Field(TEXT, "Stands for project_name."),
    "database_name": Field(TEXT, "Stands for dataset_name."),
}
COLUMN = Record(
    {
        "name": Field(TEXT, "The column's name in the table. Default: its id."),
        "data_type": Field(TEXT, "Its type. Only an incremental column's is looked at."),
        "description": NOTE,
    }
)
OVERRIDE = Record(
    {
        "environment": Field(TEXT, "The same as this entry's key."),
        "override": Field(Record(LOCATION), "The fields that differ there.", required=True),
    }
)
UNUSED = Field(Raw(), "CloudDQ's; it has no effect here.")
ENTITY = Record(
    {
        **LOCATION,
        "source_database": Field(choice("BIGQUERY", "DATAPLEX"), "Marks an entity of CloudDQ's."),
        "columns": Field(MapOf(COLUMN), "Ids for the table's columns."),
        "environment_override": Field(MapOf(OVERRIDE), "The table in other environments."),
        "sql_dialect": Field(choice("bigquery", "spark"), "The SQL of rules on this entity."),
        "policy": Field(choice("warn", "isolate", "purge"), "Which rows are written out."),
        "description": NOTE,
        **{
            f"dataplex_{name}": Field(TEXT, f"The entity's Dataplex {name}.")
            for name in ("name", "lake", "zone", "asset_id")
        },
        **dict.fromkeys(
            ("dataplex_location", "dataplex_createTime", "dataplex_updateTime"), UNUSED
        ),
        **dict.fromkeys(("resource_type", "partition_fields"), UNUSED),
    },
    mistaken=dict.fromkeys(
        ("header", "sep", "delimiter", "encoding", "dbtable", "password"),
        "Put it under options.",
    ),
)
USE_A_ROW_FILTER = dict.fromkeys(
    ("where", "filter", "filters", "filter_sql_expr"),
    "Define the condition under row_filters, and name it in the binding's row_filter_id.",
)
RULE = Record(
    {
        "rule_type": Field(choice(*BUILTINS), "The built-in type.", required=True),
        "params": Field(MapOf(Raw()), "The type's parameters."),
        "custom_sql_arguments": UNUSED,
        **SETTINGS,
    },
    mistaken=USE_A_ROW_FILTER,
)
BINDING = Record(
    {
        "entity_id": Field(TEXT, "An id from entities, or the name of a supplied table."),
        "entity_uri": LOCATION["entity_uri"],
        "column_id": Field(TEXT, "The column that the rules check."),
        "column_ids": Field(NAMES, "Several columns, each with its own results."),
        "row_filter_id": Field(TEXT, "An id from row_filters."),
        "rule_ids": Field(ListOf(Raw()), "The rules, with any arguments.", required=True),
        "reference_columns_id": Field(TEXT, "An id from reference_columns."),
        "incremental_time_filter_column_id": Field(TEXT, "Check new rows only, by this time."),
        "incremental": Field(FLAG, "Check only what was written since the last run."),
        "metadata": Field(MapOf(Raw()), "Stored with the results, as JSON."),
        "severity": SETTINGS["severity"],
        "threshold": SETTINGS["threshold"],
        "description": NOTE,
    },
    mistaken=USE_A_ROW_FILTER,
)
ROW_FILTER = Record(
    {"filter_sql_expr": Field(TEXT, "A SQL condition.", required=True), "description": NOTE}
)
REFERENCE_COLUMNS = Record(
    {
        "include_reference_columns": Field(NAMES, 'Column names, or "*" for all.', required=True),
        "description": NOTE,
    }
)
DEFAULTS = Record(
    {
        "dataplex": Field(
            Record({key: Field(TEXT, f"For URIs that name no {key}.") for key in DATAPLEX_KEYS}),
            "What URIs may leave out.",
        )
    },
    strict=True,
)

SECTIONS = {
    "entities": Field(MapOf(ENTITY), "The tables."),
    "rules": Field(MapOf(RULE), "Rules with names of your own."),
    "row_filters": Field(MapOf(ROW_FILTER), "Conditions that narrow a binding's rows."),
    "reference_columns": Field(MapOf(REFERENCE_COLUMNS), "Columns to show beside failing values."),
    "rule_bindings": Field(MapOf(BINDING), "Which rules run on which table and column."),
}
SPEC = Record(
    {
        **SECTIONS,
        "rule_dimensions": Field(
            ListOf(TEXT, or_empty=True), "The dimensions that rules may name."
        ),
        "metadata_registry_defaults": Field(DEFAULTS, "Defaults for entity URIs."),
    },
    mistaken=dict.fromkeys(
        BINDING.fields.keys() - {"description", "metadata"}, "Indent it under a binding."
    ),
)

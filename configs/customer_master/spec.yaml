# A spec as CloudDQ users write them, with its rules in GoogleSQL. generate.py writes the table:
#   clouddq ALL configs/customer_master --table customer_master=customer_master.csv

metadata_registry_defaults:
  dataplex: {projects: demo, locations: us-central1, lakes: customers, zones: raw-zone}

rule_dimensions: [completeness, conformance, correctness, duplication, timeliness]

row_filters:
  NONE:
    filter_sql_expr: "True"

reference_columns:
  CLIENT:
    include_reference_columns: [client_id]

rules:
  VALUE_NOT_NULL:
    rule_type: NOT_NULL
    dimension: completeness
  VALUE_NOT_BLANK:
    rule_type: NOT_BLANK
    dimension: completeness
  NO_DUPLICATES:
    rule_type: CUSTOM_SQL_STATEMENT
    dimension: duplication
    params:
      custom_sql_statement: |-
        select a.*
        from data a
        inner join (select $column from data group by $column having count(*) > 1) duplicates
        using ($column)
  VALID_SSN:
    rule_type: REGEX
    dimension: conformance
    params:
      pattern: ^[0-9]{3}-[0-9]{2}-[0-9]{4}$
  VALID_EMAIL:
    rule_type: REGEX
    dimension: conformance
    params:
      pattern: ^[\\w.+-]+@([\\w-]+\\.)+[a-z]{2,}$
  VALUE_IN_LIST:
    rule_type: CUSTOM_SQL_EXPR
    dimension: conformance
    params:
      custom_sql_arguments: [allowed]
      custom_sql_expr: $column in ($allowed)
  PAST_DATE:
    rule_type: CUSTOM_SQL_EXPR
    dimension: correctness
    params:
      custom_sql_expr: safe.parse_date('%Y-%m-%d', $column) < current_date()
  REGULAR_DAILY_VOLUME:
    rule_type: CUSTOM_SQL_STATEMENT
    dimension: timeliness
    params:
      custom_sql_arguments: [tolerance]
      custom_sql_statement: |-
        with daily as (
          select date(cast($column as timestamp)) as day, count(*) as customers from data group by day
        )
        select day, customers
        from daily
        where abs(customers / (select avg(customers) from daily) - 1) > $tolerance
  NO_DELAY:
    rule_type: CUSTOM_SQL_STATEMENT
    dimension: timeliness
    params:
      custom_sql_arguments: [hours]
      custom_sql_statement: |-
        select max(cast($column as timestamp)) as last_arrival
        from data
        having last_arrival < timestamp_sub(current_timestamp(), interval $hours hour)

rule_bindings:
  CLIENT_ID:
    entity_uri: dataplex://entities/customer_master
    column_id: client_id
    row_filter_id: NONE
    rule_ids:
      - VALUE_NOT_NULL    # 3 are missing
      - VALUE_NOT_BLANK   # 2 are blank
      - NO_DUPLICATES     # 2 ids stand twice: 4 rows
  SSN:
    entity_uri: dataplex://entities/customer_master
    column_id: ssn
    row_filter_id: NONE
    reference_columns_id: CLIENT
    rule_ids: [VALID_SSN]   # 4 are malformed, and 1 is missing
  EMAIL:
    entity_uri: dataplex://entities/customer_master
    column_id: email
    row_filter_id: NONE
    reference_columns_id: CLIENT
    rule_ids: [VALID_EMAIL]   # 5 are malformed, and 2 are missing
  GENDER:
    entity_uri: dataplex://entities/customer_master
    column_id: gender
    row_filter_id: NONE
    reference_columns_id: CLIENT
    rule_ids:
      - VALUE_IN_LIST:   # 3 are not listed
          allowed: "'F', 'M', 'X'"
  DOB:
    entity_uri: dataplex://entities/customer_master
    column_id: dob
    row_filter_id: NONE
    reference_columns_id: CLIENT
    rule_ids: [PAST_DATE]   # 2 are no dates, 1 is in the future, and 1 is missing
  ARRIVALS:
    entity_uri: dataplex://entities/customer_master
    column_id: ingested_at
    row_filter_id: NONE
    rule_ids:
      - REGULAR_DAILY_VOLUME:   # 1 day has three times the usual
          tolerance: 0.5
      - NO_DELAY:   # nothing has arrived for more than two days
          hours: 36

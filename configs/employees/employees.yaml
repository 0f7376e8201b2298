entities:
  EMPLOYEES: {path: employees.csv, policy: isolate}
rule_bindings:
  ID:
    {entity_id: EMPLOYEES, column_id: ID, rule_ids: [PRIMARY_KEY, TYPE: {type: INTEGER}]}
  NAME:
    {entity_id: EMPLOYEES, column_id: Name, rule_ids: [TYPE: {type: ALPHA}]}
  WAGE:
    entity_id: EMPLOYEES
    column_id: Wage
    rule_ids: [TYPE: {type: NUMERIC}, RANGE: {min: 0, max: 1000}]

JSON_VALUE(doc, '$.a.b[1]') = 'two' AND JSON_VALUE(doc, '$.a.b[3].c') = 'true' AND JSON_VALUE(doc, '$.s') = '{x}' AND JSON_VALUE(doc, '$."k.1"') = '1.5' AND JSON_EXTRACT_SCALAR(doc, "$['k.1']") = '1.5' AND JSON_VALUE('"a\\n"') = 'a\n'
JSON_VALUE(doc, '$.a') IS NULL AND JSON_VALUE(doc, '$.a.b') IS NULL AND JSON_VALUE(doc, '$.n') IS NULL AND JSON_VALUE(doc, '$.a.b[2]') IS NULL AND JSON_VALUE(doc, '$.A') IS NULL AND JSON_VALUE('{', '$.a') IS NULL AND JSON_VALUE('{"a": "null"}', '$.a') = 'null'
JSON_QUERY(doc, '$.s') = '"{x}"' AND JSON_EXTRACT(doc, '$.a') = '{"b":[1,"two",null,{"c":true}]}' AND JSON_QUERY(doc, '$.n') IS NULL AND JSON_QUERY('[1]', '$') = '[1]' AND JSON_QUERY('[[1], 2]', '$[0]') = '[1]'
ARRAY_TO_STRING(JSON_QUERY_ARRAY(doc, '$.a.b'), ' ') = '1 "two" null {"c":true}' AND ARRAY_LENGTH(JSON_EXTRACT_ARRAY('[]')) = 0 AND JSON_QUERY_ARRAY(doc, '$.s') IS NULL
ARRAY_TO_STRING(JSON_VALUE_ARRAY('["a", 1]'), ' ') = 'a 1' AND JSON_EXTRACT_STRING_ARRAY(doc, '$.a.b') IS NULL
SAFE.PARSE_JSON(doc) IS NOT NULL AND SAFE.PARSE_JSON('{"a": }') IS NULL AND SAFE.PARSE_JSON("{'a': 1}") IS NULL AND SAFE.PARSE_JSON('1, 2') IS NULL AND SAFE.PARSE_JSON('{} x') IS NULL AND SAFE.PARSE_JSON(empty) IS NULL AND SAFE.PARSE_JSON('"it\'s"') IS NOT NULL
INT64(PARSE_JSON(doc).a.b[0]) = 1 AND STRING((JSON '{"a": "x"}')['a']) = 'x' AND BOOL(JSON 'true') AND FLOAT64(JSON '1.5') = 1.5 AND SAFE.INT64(JSON '"1"') IS NULL
JSON_TYPE(JSON '[1]') = 'array' AND JSON_TYPE(JSON 'null') = 'null' AND JSON_TYPE(JSON_QUERY(PARSE_JSON(doc), '$.s')) = 'string' AND JSON_TYPE(JSON '-1') = 'number'
LAX_INT64(JSON '"10"') = 10 AND LAX_FLOAT64(JSON '"x"') IS NULL AND LAX_BOOL(JSON '"TRUE"') AND LAX_STRING(JSON '1') = '1'
TO_JSON_STRING(STRUCT(one, 'a"b' AS s, day, no_text, yes, 1.0 AS f, biggest, ts)) = '{"one":1,"s":"a\\"b","day":"2024-03-10","no_text":null,"yes":true,"f":1,"biggest":"9223372036854775807","ts":"2024-03-10T02:30:45.123456Z"}'
-- JSON's null is not SQL's.
PARSE_JSON(doc).n IS NOT NULL AND PARSE_JSON(doc).x IS NULL AND JSON_TYPE(JSON_QUERY(PARSE_JSON(doc), '$.n')) = 'null' AND JSON_QUERY(PARSE_JSON(doc), '$.s.n') IS NULL AND JSON_VALUE(PARSE_JSON(doc).n) IS NULL

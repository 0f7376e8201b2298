-- Each raises an error in BigQuery, and so must here.
one / zero
price / zero
MOD(one, zero)
DIV(-biggest - 1, minus)
biggest + one
ABS(-biggest - 1)
NUMERIC '9e28' * price
(SELECT SUM(x) FROM UNNEST([biggest, one]) x)
SQRT(minus)
LOG(zero)
CAST(text AS INT64)
CAST(nan AS INT64)
CAST(text AS DATE)
SAFE.ABS(CAST(text AS FLOAT64))
DATE(2024, 2, 29 + one)
PARSE_DATE('%F', text)
numbers[4]
SUBSTR(text, 1, minus)
(SELECT x FROM UNNEST(numbers) x)
(SELECT sku FROM skus)
ERROR(text)
biggest + zero + zero + one
TIMESTAMP_ADD(ts, INTERVAL biggest DAY)
ROUND(CAST('1e30' AS NUMERIC(38, 1)))
FORMAT('%x', minus)

-- NaN is neither equal to, above nor below anything.
NOT (nan = nan) AND nan != nan AND NOT (nan > 1) AND NOT (nan >= half) AND NOT (1 < nan) AND NOT (nan < 1)
(nan > no_float) IS NULL AND (no_float = nan) IS NULL AND nan NOT BETWEEN 0 AND inf AND nan NOT IN (nan, 1)
nan IS NOT DISTINCT FROM nan AND no_int IS NOT DISTINCT FROM NULL AND one IS DISTINCT FROM 2
(one IN (2, NULL)) IS NULL AND one IN (1.0, 2.5) AND day IN ('2024-03-10', '2024-03-11') AND price IN (19.99)
(one, two) IN ((1, 2), (3, 4)) AND ((one, no_int) = (1, 2)) IS NULL AND (one, no_int) != (2, 2)
no_flag IS UNKNOWN AND no_flag IS NOT TRUE AND no_flag IS NOT FALSE AND yes IS TRUE AND NOT (yes IS FALSE)
(no_flag OR yes) AND (no_flag AND yes) IS NULL AND (NOT no_flag) IS NULL
CASE WHEN no_flag THEN 1 WHEN yes THEN 2.5 END = 2.5 AND CASE no_int WHEN NULL THEN 1 ELSE 2 END = 2
CASE two WHEN 1 THEN 'a' WHEN 2 THEN 'b' END = 'b' AND IF(zero = 0, 0, 1 / zero) = 0
COALESCE(no_int, NULL, half) = 2.5 AND IFNULL(no_ts, '2020-01-01') = TIMESTAMP '2020-01-01 00:00:00+00'
NULLIF(one, 1) IS NULL AND NULLIF(one, no_int) = 1 AND NULLIFZERO(zero) IS NULL AND ZEROIFNULL(no_int) = 0
IF(yes, 1, ERROR('never')) = 1
data = 'cell' AND data.data = 'cell' AND DATA.TEXT = text AND `text` = Text
address.city = 'Oslo' AND data.address.geo.lat > 59 AND (address).geo.LAT < 60
STRUCT<a INT64, b STRING>(1, 'x').b = 'x' AND STRUCT(one, 2 AS b).one = 1
(NULL = NULL) IS NULL AND IF(NULL, 1, 2) = 2 AND LENGTH(NULL) IS NULL AND ARRAY_LENGTH(NULL) IS NULL AND 1 NOT IN UNNEST([]) AND DATE_DIFF(NULL, day, DAY) IS NULL AND GREATEST(NULL, NULL) IS NULL AND DATE(NULL) IS NULL AND (NULL || 'a') IS NULL AND (NULL IN (1)) IS NULL AND ARRAY_LENGTH(SPLIT('', '')) = 1

-- Integers have 64 bits, whatever the column's width.
int32 + 1 = 2147483648 AND int32 * int32 = 4611686014132420609 AND int8 + int8 = 200
-9223372036854775808 < -biggest AND - -one = 1 AND 1 - -1 = 2
no_int + 1 IS NULL AND no_int / 0 IS NULL AND NULL + 1 IS NULL
one / two = 0.5 AND 7 / 2 = 3.5
0.1 + 0.2 != 0.3
float32 != 0.1 AND float32 * float32 = CAST(float32 AS FLOAT64) * float32
SAFE_ADD(biggest, 1) IS NULL AND SAFE_SUBTRACT(-biggest, 2) IS NULL AND SAFE_MULTIPLY(biggest, 2) IS NULL
SAFE_NEGATE(-biggest - 1) IS NULL AND SAFE_NEGATE(half) = -2.5
SAFE_DIVIDE(one, zero) IS NULL AND SAFE_DIVIDE(price, 0) IS NULL AND SAFE_DIVIDE(one, 4) = 0.25
IEEE_DIVIDE(minus, zero) = -inf AND IS_NAN(IEEE_DIVIDE(zero, zero)) AND IEEE_DIVIDE(one, two) = 0.5
DIV(-7, two) = -3 AND MOD(7, -3) = 1 AND MOD(price, 2) = 1.99 AND DIV(price, 2) = 9 AND SAFE.MOD(1, zero) IS NULL
ABS(minus) = 1 AND ABS(-half) = 2.5 AND ABS(-price) = 19.99
-- NUMERIC is exact to nine decimals, and a literal beside it is one too.
price * 3 = 59.97 AND price + 0.01 = 20 AND price * 1.1 = 21.989
fine + fine = NUMERIC '2.000000002' AND fine - 1 = NUMERIC '0.000000001'
fine * fine = NUMERIC '1.000000002' AND price / 3 = NUMERIC '6.663333333' AND NUMERIC '2' / 3 = NUMERIC '0.666666667'
NUMERIC '1e20' * 2 = NUMERIC '2e20' AND NUMERIC '1e25' / 4 = NUMERIC '2.5e24'
BIGNUMERIC '1.000000000000000001' + 1 > 2 AND BIGNUMERIC '1' / 3 = BIGNUMERIC '0.333333333333333333'
price + half BETWEEN 22.489 AND 22.491
-- Bits
(6 & 3) = 2 AND (6 | 3) = 7 AND (6 ^ 3) = 5 AND ~zero = -1 AND BIT_COUNT(minus) = 64
(1 | 2 & 4) = 1 AND (4 | 1 ^ 5 & 1 << 2) = 5
one << 40 = 1099511627776 AND minus >> 63 = 1 AND one << 64 = 0 AND 0x1F = 31
one - two + int8 - minus + 0.5 = 100.5 AND one + two - no_int + one IS NULL AND price - one - two + fine = 17.990000001
-- Decimals that need more than 38 digits together.
CAST(two AS NUMERIC(38, 0)) > 1.5 AND CAST(two AS NUMERIC(38, 0)) NOT IN (1.5, 7) AND COALESCE(CAST(no_int AS NUMERIC(38, 0)), 0.5) < 1
fine < BIGNUMERIC '1.0000000011' AND GREATEST(fine, BIGNUMERIC '1.0000000011') != fine AND BIGNUMERIC '0.0000000001' = CONCAT('0', dot, '0000000001')
DIV(NUMERIC '1e25', one) = NUMERIC '1e25' AND DIV(-price, 0.3) = -66 AND SAFE.DIV(price, zero) IS NULL AND MOD(price, 0.05) = 0.04

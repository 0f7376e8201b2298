LENGTH(text) = 12 AND CHAR_LENGTH('😀') = 1 AND CHARACTER_LENGTH(empty) = 0 AND OCTET_LENGTH(text) = 13 AND BYTE_LENGTH(empty) = 0 AND LENGTH(b'ab') = 2
UPPER(text) = 'HELLO, WÖRLD' AND LOWER('É') = 'é' AND REVERSE('aé') = 'éa' AND INITCAP('hello WORLD-wide x_y') = 'Hello World-Wide X_Y' AND INITCAP('a1b c', '1') = 'A1B c'
text || '!' = 'Hello, wörld!' AND (text || no_text) IS NULL AND CONCAT('n', one, day) = 'n12024-03-10' AND b'a' || b'b' = b'ab'
TRIM('\u00a0\u3000a b\r\n') = 'a b' AND LTRIM('\t a ') = 'a ' AND RTRIM(' a\n') = ' a' AND RTRIM('abyx', 'xy') = 'ab' AND TRIM(' a ', '') = ' a ' AND TRIM('a', no_text) IS NULL
SUBSTR('apple', 0, 2) = 'ap' AND SUBSTR('apple', -9, 2) = 'ap' AND SUBSTRING('apple', two, 9999999999) = 'pple' AND SUBSTR('apple', 9) = '' AND SUBSTR('apple', minus, one) = 'e' AND SUBSTR('apple', no_int) IS NULL
LEFT(text, two) = 'He' AND RIGHT(text, 4) = 'örld' AND RIGHT(text, zero) = '' AND RIGHT('ab', 5) = 'ab' AND SAFE.LEFT(text, minus) IS NULL
LPAD('7', 3, '0') = '007' AND RPAD('abc', two) = 'ab' AND RPAD('a', 4, 'xy') = 'axyx' AND REPEAT('ab', two) = 'abab'
REPLACE('a.b', dot, '$') = 'a$b' AND REPLACE('ab', '', 'x') = 'ab' AND TRANSLATE('cookie', 'ok', 'a') = 'caaie'
STRPOS(text, 'r') = 10 AND STRPOS(text, 'z') = 0 AND STRPOS(text, empty) = 1 AND INSTR('banana', 'an') = 2 AND STARTS_WITH(text, empty) AND NOT ENDS_WITH(text, 'D')
INSTR('banana', 'an', 3) = 4 AND INSTR('banana', 'an', 1, 2) = 4 AND INSTR('banana', 'an', -1) = 4 AND INSTR('banana', 'an', -4) = 2 AND INSTR('banana', 'an', 1, 3) = 0 AND INSTR(no_text, 'a', 1) IS NULL
ARRAY_TO_STRING(SPLIT('a|b||', '|'), '-') = 'a-b--' AND ARRAY_LENGTH(SPLIT(empty)) = 1 AND SPLIT('a.b', dot)[1] = 'b' AND ARRAY_LENGTH(SPLIT('a😀c', '')) = 3 AND SPLIT(no_text) IS NULL AND SPLIT('a b', ' ')[1] = 'b'
ASCII('A') = 65 AND ASCII(empty) = 0 AND UNICODE('â') = 226 AND UNICODE('😀') = 128512 AND CHR(1076) = 'д' AND CHR(128512) = '😀' AND CHR(no_int) IS NULL
TO_CODE_POINTS('aé')[1] = 233 AND CODE_POINTS_TO_STRING([65, 255]) = 'Aÿ' AND CODE_POINTS_TO_STRING([65, NULL]) IS NULL
SOUNDEX('Ashcraft') = 'A261' AND SOUNDEX(' 1Raven') = 'R150' AND EDIT_DISTANCE('kitten', 'sitting') = 3 AND LENGTH(GENERATE_UUID()) = 36
text LIKE 'H_llo%' AND text NOT LIKE 'h%' AND 'a\nb' LIKE 'a_b' AND '5%' LIKE r'5\%' AND '5x' NOT LIKE r'5\%' AND 'a.' LIKE r'a\.' AND 'a.' LIKE r'a\\' || dot IS FALSE AND '.' LIKE '\\' || dot
text LIKE ANY ('x%', 'H%') AND NOT text LIKE ALL ('x%', 'H%') AND text NOT LIKE ALL ('x%', 'y%') AND text LIKE ANY UNNEST(['x', '%d']) AND text LIKE SOME ('H%')
'''a'b''' = "a'b" AND '\x41\101\u0041' = 'AAA' AND r'\n' = '\\n' AND LENGTH(r'a\'b') = 4
FORMAT('%d|%5s|%-3d|%05d|%.2f|%x|%%', one, 'a', 2, 42, half, 255) = '1|    a|2  |00042|2.50|ff|%' AND FORMAT("%'d", 1234567) = '1,234,567' AND FORMAT('%s', no_text) IS NULL AND FORMAT('%t %t %t', day, no_int, 1.0) = '2024-03-10 NULL 1.0'
TO_HEX(MD5('a')) = '0cc175b9c0f1b6a831c399e269772661' AND TO_HEX(SHA1('a')) LIKE '86f7e437%' AND TO_HEX(SHA256('a')) LIKE 'ca978112%' AND LENGTH(SHA512(text)) = 64
TO_BASE64(b'\xff\xe0') = '/+A=' AND FROM_BASE64('/+A=') = b'\xff\xe0' AND FROM_BASE64('YQ') = b'a' AND LENGTH(TO_BASE64(CAST(REPEAT('a', 90) AS BYTES))) = 120 AND SAFE.FROM_BASE64('a!') IS NULL
FROM_HEX('fFf') = b'\x0f\xff' AND SAFE.FROM_HEX('xy') IS NULL AND SAFE_CONVERT_BYTES_TO_STRING(b'a\xc2') = 'a\ufffd'
NET.HOST('https://me:pw@Ex.com:80/a?b') = 'Ex.com' AND NET.HOST('ex.com/a') = 'ex.com' AND NET.HOST('http://[::1]:80') = '[::1]' AND NET.HOST(empty) IS NULL
NET.IPV4_TO_INT64(NET.IP_FROM_STRING('1.0.0.255')) = 16777471 AND NET.IPV4_FROM_INT64(minus) = b'\xff\xff\xff\xff' AND NET.SAFE_IP_FROM_STRING('1.2.3.256') IS NULL AND SAFE.NET.IP_FROM_STRING('1.2.3') IS NULL
TO_HEX(NET.IP_FROM_STRING('a::ffff:1.2.3.4')) = '000a0000000000000000ffff01020304' AND LENGTH(NET.IP_FROM_STRING('1:2:3:4:5:6:7:8')) = 16 AND NET.SAFE_IP_FROM_STRING('1:2:3') IS NULL AND NET.SAFE_IP_FROM_STRING('1::2::3') IS NULL
NOT (text NOT LIKE ALL ('H%', 'y%')) AND text NOT LIKE ANY ('H%', 'y%') AND NOT (text NOT LIKE ANY ('H%', '%d'))
FORMAT('%.2f|%.0f|%.2f|%f|%f|%.1E|%7.1f', 0.125, half, 2.675, nan, -inf, half, 1234.56) = '0.12|2|2.67|nan|-inf|2.5E+00| 1234.6'

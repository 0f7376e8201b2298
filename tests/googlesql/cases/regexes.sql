NOT REGEXP_CONTAINS('a\n', '^a$') AND REGEXP_CONTAINS('a\n', '(?m)^a$') AND REGEXP_CONTAINS(text, '(?i)WÖ') AND REGEXP_CONTAINS(no_text, 'a') IS NULL AND REGEXP_CONTAINS('ab', '^a' || 'b')
REGEXP_EXTRACT('ab', '(?P<x>b)') = 'b' AND REGEXP_EXTRACT('ab', 'x*') = '' AND REGEXP_SUBSTR('a1b22', r'\d+', 1, 2) = '22' AND REGEXP_EXTRACT('a1b22', r'\d+', 3) = '22' AND REGEXP_EXTRACT('a1', r'\d', 1, 2) IS NULL AND REGEXP_EXTRACT('a', 'a*', 5) IS NULL
ARRAY_TO_STRING(REGEXP_EXTRACT_ALL('a=1,b=2', r'=(\d)'), '') = '12' AND ARRAY_LENGTH(REGEXP_EXTRACT_ALL('ab', r'\d')) = 0 AND ARRAY_LENGTH(REGEXP_EXTRACT_ALL('ab', '.*')) = 1
REGEXP_REPLACE('ab', '(a)', r'$1\10\0\\') = '$1a0a\\b' AND REGEXP_REPLACE('abc', '.*', 'x') = 'x' AND REGEXP_REPLACE('abc', 'b*', '-') = '-a-c-' AND REGEXP_REPLACE('ab', '', '-') = '-a-b-' AND REGEXP_REPLACE('ab', '$', '!') = 'ab!'
REGEXP_REPLACE('ab', '(a)', dot || r'$\1\\1') = '.$a\\1b'
REGEXP_INSTR('ab@cd', '@.') = 3 AND REGEXP_INSTR('ab', 'a') = 1 AND REGEXP_INSTR('ab', 'x') = 0 AND REGEXP_INSTR(no_text, 'x') IS NULL
REGEXP_EXTRACT('ab', '(z)?b') IS NULL AND REGEXP_EXTRACT('a\nb', '(z*)b') = '' AND REGEXP_EXTRACT('ab', 'a|(b*)') IS NULL AND REGEXP_EXTRACT(text, '(z)') IS NULL AND REGEXP_EXTRACT(no_text, '(z)') IS NULL

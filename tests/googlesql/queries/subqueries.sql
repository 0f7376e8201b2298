-- Conditions on each row of `sales`, and the ids of the rows for which they hold.
sku IN (SELECT sku FROM skus) => 1 2 3
id NOT IN (SELECT data FROM skus) =>
(id IN (SELECT data FROM skus)) IS NULL => 3 4
sku NOT IN (SELECT sku FROM skus WHERE FALSE) => 1 2 3 4
(sku, id) IN (SELECT AS STRUCT sku, data FROM skus) => 1
id IN (SELECT s.data FROM skus s WHERE s.sku = data.sku) => 1
id NOT IN (SELECT s.data FROM skus s WHERE s.sku = data.sku) => 2 3 4
EXISTS (SELECT 1 FROM skus s WHERE s.data = data.id) => 1 2
NOT EXISTS (SELECT * FROM skus WHERE skus.sku = data.sku LIMIT 1) => 4
EXISTS (SELECT 1 FROM sales s WHERE s.qty = data.qty GROUP BY s.qty HAVING COUNT(*) > 1) => 2 3
EXISTS (SELECT 1 FROM UNNEST(parts) p JOIN skus s ON p = s.data WHERE s.sku = 'a') => 1
EXISTS (SELECT 1 FROM skus s JOIN sales t ON s.sku = t.sku AND t.id = data.id + 1) => 1 2
NOT EXISTS (SELECT 1 FROM UNNEST(parts) p LEFT JOIN skus s ON p = s.data AND s.sku = 'b' WHERE s.sku IS NULL) => 2 3 4
NOT EXISTS (SELECT 1 FROM UNNEST(parts) p WHERE p NOT IN (SELECT data FROM skus WHERE sku = 'b')) => 2 3 4
EXISTS (SELECT 1 FROM UNNEST(parts) p WHERE p IN (SELECT data FROM skus WHERE sku = 'a')) => 1
EXISTS (SELECT 1 FROM skus s WHERE s.data IN UNNEST(parts) AND s.sku = 'a') => 1
EXISTS (SELECT p FROM UNNEST(parts || [1]) p GROUP BY p HAVING COUNT(*) > 1) => 1
(SELECT COUNT(*) FROM UNNEST(parts) p JOIN skus s ON p = s.data) = ARRAY_LENGTH(parts) => 1 2 3
(SELECT COUNT(*) FROM (SELECT DISTINCT p FROM UNNEST(parts) p)) = 2 => 1
(SELECT COUNT(*) FROM sales s WHERE s.sku = data.sku) = 0 => 4
(SELECT s.data FROM skus s WHERE s.sku = data.sku) = 1 => 1 2
(SELECT s.id FROM sales s WHERE s.day < data.day ORDER BY s.id DESC LIMIT 1) = 1 => 2 3
qty > (SELECT AVG(qty) FROM sales) => 2 3
id = (WITH top AS (SELECT MAX(id) AS id FROM sales) SELECT id FROM top) => 4
ARRAY(SELECT s.id FROM sales s WHERE s.sku = data.sku ORDER BY s.id DESC)[SAFE_OFFSET(0)] = id => 2 3
sku IN UNNEST((SELECT ARRAY_AGG(sku) FROM skus WHERE data = 2)) => 3
COUNT(*) OVER (PARTITION BY qty) = 1 => 1 4
COUNT(DISTINCT qty) OVER (PARTITION BY day) = 1 => 1 2 3
qty > AVG(qty) OVER () AND SUM(DISTINCT qty) OVER () = 30 => 2 3
EXISTS (SELECT COUNT(*) FROM sales s WHERE s.sku = data.sku HAVING COUNT(*) < 2) => 3 4
0 IN (SELECT COUNT(*) FROM sales s WHERE s.qty = data.qty) => 4
(SELECT n + 1 FROM (SELECT COUNT(*) n FROM skus WHERE skus.data = data.id)) = 1 => 3 4
(SELECT s.id FROM sales s WHERE s.qty = data.id * 10 AND data.id = 1) = 1 => 1
(SELECT s.id FROM sales s WHERE s.qty = data.qty * 3 - 20) = 1 => 1
weight IN (SELECT s.weight FROM sales s WHERE s.id = data.id) => 1 2 4
(sku, qty) NOT IN (SELECT (sku, qty) FROM sales WHERE id = 1) => 2 3
(SELECT COUNT(*) FROM UNNEST(parts) p WHERE p = (SELECT MAX(data) FROM skus)) = 0 => 3 4
SPLIT((SELECT MAX(s.sku) FROM skus s WHERE s.data = data.id), '')[SAFE_OFFSET(0)] = 'b' => 2
INITCAP((SELECT MAX(sku) FROM skus), sku) = 'C' AND 1.0 IN UNNEST(ARRAY(SELECT data FROM skus)) => 1 2 3
INITCAP(LAG(sku) OVER (ORDER BY id)) = 'A' AND ARRAY_SLICE(parts, 0, COUNT(*) OVER ()) IS NOT NULL => 2 3

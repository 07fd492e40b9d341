-- A thousand earlier players, so that a query that reads the whole table costs what it would.
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1000)
INSERT INTO accounts (token, name, points) SELECT 'earlier-' || n, 'Player ' || n, n % 10 FROM numbers;

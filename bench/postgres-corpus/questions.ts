/** A business question, its SQL for Weir, and PostgreSQL's own SQL where that must differ. */
type Question = readonly [question: string, sqlite: string, postgres?: string];

const PAGILA: readonly Question[] = [
  ["total and mean payment", "SELECT count(*), sum(amount), avg(amount) FROM payment"],
  [
    "revenue by month",
    "SELECT strftime('%Y-%m', payment_date), sum(amount) FROM payment GROUP BY 1 ORDER BY 1",
    "SELECT to_char(payment_date, 'YYYY-MM'), sum(amount) FROM payment GROUP BY 1 ORDER BY 1",
  ],
  [
    "revenue by clerk in March",
    `SELECT staff_id, count(*), sum(amount) FROM payment
     WHERE payment_date >= '2022-03-01' AND payment_date < '2022-04-01' GROUP BY 1 ORDER BY 1`,
  ],
  [
    "the latest payments",
    "SELECT payment_id, payment_date, amount FROM payment ORDER BY payment_date DESC LIMIT 5",
    `SELECT payment_id, payment_date::timestamp, amount FROM payment
     ORDER BY payment_date DESC LIMIT 5`,
  ],
  [
    "best customers",
    `SELECT customer_id, last_name, sum(amount) FROM payment JOIN customer USING (customer_id)
     GROUP BY 1, 2 ORDER BY round(sum(amount), 2) DESC, 1 LIMIT 10`,
  ],
  [
    "revenue by category",
    `SELECT name, sum(amount) FROM payment JOIN rental USING (rental_id)
     JOIN inventory USING (inventory_id) JOIN film_category USING (film_id)
     JOIN category USING (category_id) GROUP BY 1 ORDER BY 1`,
  ],
  ["the stores' own sales view", "SELECT * FROM sales_by_store ORDER BY store"],
  [
    "prices by rating",
    "SELECT rating, count(*), avg(rental_rate), max(length) FROM film GROUP BY 1 ORDER BY 1",
    "SELECT rating::text, count(*), avg(rental_rate), max(length) FROM film GROUP BY 1 ORDER BY 1",
  ],
  [
    "cheap films for teenagers",
    "SELECT count(*) FROM film WHERE rating IN ('PG', 'PG-13') AND rental_rate = 0.99",
  ],
  [
    "films with trailers",
    `SELECT count(*) FROM film WHERE special_features LIKE '%"Trailers"%'`,
    "SELECT count(*) FROM film WHERE 'Trailers' = ANY (special_features)",
  ],
  [
    "each film's first special feature",
    "SELECT special_features ->> 0, count(*) FROM film GROUP BY 1 ORDER BY 1",
    "SELECT special_features[1], count(*) FROM film GROUP BY 1 ORDER BY 1",
  ],
  [
    "titles that start with 'da'",
    "SELECT title, release_year FROM film WHERE title LIKE 'da%' ORDER BY film_id",
    "SELECT title, release_year FROM film WHERE title ILIKE 'da%' ORDER BY film_id",
  ],
  [
    "rentals not returned, by store",
    `SELECT store_id, count(*) FROM rental JOIN inventory USING (inventory_id)
     WHERE return_date IS NULL GROUP BY 1 ORDER BY 1`,
  ],
  [
    "mean length of a rental in seconds",
    "SELECT avg(unixepoch(return_date) - unixepoch(rental_date)) FROM rental",
    "SELECT avg(extract(epoch FROM return_date - rental_date)) FROM rental",
  ],
  [
    "rentals by weekday",
    "SELECT strftime('%w', rental_date), count(*) FROM rental GROUP BY 1 ORDER BY 1",
    "SELECT extract(dow FROM rental_date), count(*) FROM rental GROUP BY 1 ORDER BY 1",
  ],
  [
    "films not in stock",
    `SELECT title FROM film f
     WHERE NOT EXISTS (SELECT 1 FROM inventory i WHERE i.film_id = f.film_id) ORDER BY film_id`,
  ],
  [
    "active customers by country",
    `SELECT country, count(*) FROM customer JOIN address USING (address_id) JOIN city USING (city_id)
     JOIN country USING (country_id) WHERE activebool GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
  ],
  [
    "one customer's running spend",
    `SELECT payment_id, sum(amount) OVER (ORDER BY payment_date) FROM payment
     WHERE customer_id = 148 ORDER BY payment_date`,
  ],
  [
    "the busiest actors",
    `SELECT actor_id, last_name, count(*), rank() OVER (ORDER BY count(*) DESC)
     FROM actor JOIN film_actor USING (actor_id) GROUP BY 1, 2 ORDER BY 3 DESC, 1 LIMIT 10`,
  ],
  [
    "the languages on offer",
    "SELECT name FROM language ORDER BY language_id",
    "SELECT name::text FROM language ORDER BY language_id",
  ],
];

const CHINOOK: readonly Question[] = [
  [
    "revenue by country",
    "SELECT billing_country, count(*), sum(total) FROM invoice GROUP BY 1 ORDER BY 1",
  ],
  [
    "growth by year",
    `SELECT substr(invoice_date, 1, 4) AS y, sum(total) / lag(sum(total)) OVER (ORDER BY min(invoice_date))
     FROM invoice GROUP BY 1 ORDER BY 1`,
    `SELECT extract(year FROM invoice_date), sum(total) / lag(sum(total)) OVER (ORDER BY min(invoice_date))
     FROM invoice GROUP BY 1 ORDER BY 1`,
  ],
  [
    "large invoices of one half-year",
    `SELECT invoice_id, invoice_date, total FROM invoice
     WHERE invoice_date >= '2023-01-01' AND invoice_date < '2023-07-01' AND total >= 8.91 ORDER BY 1`,
  ],
  [
    "revenue by genre",
    `SELECT g.name, sum(l.unit_price * l.quantity) FROM invoice_line l JOIN track USING (track_id)
     JOIN genre g USING (genre_id) GROUP BY 1 ORDER BY 1`,
  ],
  [
    "best-selling artists",
    `SELECT a.name, sum(quantity) FROM invoice_line JOIN track USING (track_id)
     JOIN album USING (album_id) JOIN artist a USING (artist_id) GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10`,
  ],
  [
    "sales by agent",
    `SELECT e.last_name, count(DISTINCT customer_id), sum(total) FROM employee e
     JOIN customer c ON c.support_rep_id = e.employee_id JOIN invoice USING (customer_id)
     GROUP BY 1 ORDER BY 1`,
  ],
  [
    "the chain of command",
    `WITH RECURSIVE chain (id, depth) AS (
       SELECT employee_id, 0 FROM employee WHERE reports_to IS NULL
       UNION ALL SELECT employee_id, depth + 1 FROM employee JOIN chain ON reports_to = id)
     SELECT id, depth FROM chain ORDER BY 1`,
  ],
  [
    "tracks never sold",
    "SELECT count(*) FROM track LEFT JOIN invoice_line l USING (track_id) WHERE l.invoice_id IS NULL",
  ],
  [
    "playlists by size",
    `SELECT playlist_id, name, count(track_id) FROM playlist LEFT JOIN playlist_track USING (playlist_id)
     GROUP BY 1, 2 ORDER BY 1`,
  ],
  [
    "track length and storage by format",
    `SELECT m.name, avg(milliseconds) / 60000.0, sum(bytes) FROM track
     JOIN media_type m USING (media_type_id) GROUP BY 1 ORDER BY 1`,
  ],
  [
    "customers in São Paulo or Prague",
    "SELECT first_name, last_name FROM customer WHERE city IN ('São Paulo', 'Prague') ORDER BY customer_id",
  ],
  [
    "customers who spend above the mean",
    `WITH spend AS (SELECT customer_id, sum(total) AS total FROM invoice GROUP BY 1)
     SELECT customer_id, total FROM spend WHERE total > (SELECT avg(total) FROM spend) ORDER BY 1`,
  ],
  [
    "albums that mix genres",
    "SELECT album_id, count(DISTINCT genre_id) FROM track GROUP BY 1 HAVING count(DISTINCT genre_id) > 1 ORDER BY 1",
  ],
  [
    "countries with customers and no staff",
    "SELECT country FROM customer EXCEPT SELECT country FROM employee ORDER BY 1",
  ],
];

/** By database. */
export const QUESTIONS = { pagila: PAGILA, chinook: CHINOOK };

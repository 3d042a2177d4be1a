INSERT INTO "memos" ("name", "value")
SELECT 'upgrade the catalog to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
INSERT INTO "memos" ("name", "value")
SELECT 'upgrade secrets to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
DELETE FROM "memos" WHERE "name" = 'entries of the catalog file';
--> statement-breakpoint
CREATE TABLE `ended_sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`key_id` text NOT NULL,
	`started_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `ended_sessions_key` ON `ended_sessions` (`key_id`,`started_at`);
--> statement-breakpoint
-- Format 1 marked an ended session with the version -1, for a day. Its start is not known, so its end stands in.
INSERT INTO "ended_sessions" ("id", "key_id", "started_at")
SELECT "id", "key_id", "expires_at" - 86400000 FROM "sessions" WHERE "version" = -1;
--> statement-breakpoint
DELETE FROM "sessions" WHERE "version" = -1;
--> statement-breakpoint
CREATE TABLE `revision_parts` (
	`kind` text NOT NULL,
	`id` text NOT NULL,
	`last_revision` integer,
	PRIMARY KEY(`kind`, `id`)
);
--> statement-breakpoint
DROP INDEX `calls_at`;
--> statement-breakpoint
ALTER TABLE `calls` ADD `id` text;
--> statement-breakpoint
ALTER TABLE `calls` ADD `reason` text;
--> statement-breakpoint
CREATE UNIQUE INDEX `calls_at_id` ON `calls` (`at`,`id`);
--> statement-breakpoint
INSERT INTO "revision_parts" ("kind", "id") SELECT 'edition', "id" FROM "editions";
--> statement-breakpoint
INSERT INTO "revision_parts" ("kind", "id") SELECT DISTINCT 'source', "source" FROM "secrets";
--> statement-breakpoint
INSERT INTO "memos" ("name", "value")
SELECT 'upgrade limits to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
-- A result of format 1 has all of its bytes in its own row, and so needs no parts.
CREATE TABLE `result_parts` (
	`result_id` text NOT NULL,
	`position` integer NOT NULL,
	`body` blob NOT NULL,
	PRIMARY KEY(`result_id`, `position`)
);

INSERT INTO "memos" ("name", "value")
SELECT 'upgrade the catalog to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
INSERT INTO "memos" ("name", "value")
SELECT 'upgrade secrets to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
DELETE FROM "memos" WHERE "name" = 'entries of the catalog file';
--> statement-breakpoint
CREATE TABLE "ended_sessions" (
	"id" text PRIMARY KEY NOT NULL,
	"key_id" text NOT NULL,
	"started_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE INDEX "ended_sessions_key" ON "ended_sessions" USING btree ("key_id","started_at");
--> statement-breakpoint
-- Format 1 marked an ended session with the version -1, for a day. Its start is not known, so its end stands in.
INSERT INTO "ended_sessions" ("id", "key_id", "started_at")
SELECT "id", "key_id", "expires_at" - 86400000 FROM "sessions" WHERE "version" = -1;
--> statement-breakpoint
DELETE FROM "sessions" WHERE "version" = -1;
--> statement-breakpoint
CREATE TABLE "revision_parts" (
	"kind" text NOT NULL,
	"id" text NOT NULL,
	"last_revision" bigint,
	CONSTRAINT "revision_parts_kind_id_pk" PRIMARY KEY("kind","id")
);
--> statement-breakpoint
DROP INDEX "calls_at";
--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "id" text;
--> statement-breakpoint
ALTER TABLE "calls" ADD COLUMN "reason" text;
--> statement-breakpoint
CREATE UNIQUE INDEX "calls_at_id" ON "calls" USING btree ("at","id");
--> statement-breakpoint
INSERT INTO "revision_parts" ("kind", "id") SELECT 'edition', "id" FROM "editions";
--> statement-breakpoint
INSERT INTO "revision_parts" ("kind", "id") SELECT DISTINCT 'source', "source" FROM "secrets";
--> statement-breakpoint
INSERT INTO "memos" ("name", "value")
SELECT 'upgrade limits to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
-- A result of format 1 has all of its bytes in its own row, and so needs no parts.
CREATE TABLE "result_parts" (
	"result_id" text NOT NULL,
	"position" bigint NOT NULL,
	"body" "bytea" NOT NULL,
	CONSTRAINT "result_parts_result_id_position_pk" PRIMARY KEY("result_id","position")
);

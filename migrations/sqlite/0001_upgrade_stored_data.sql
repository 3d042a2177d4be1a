INSERT INTO "memos" ("name", "value")
SELECT 'upgrade the catalog to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
INSERT INTO "memos" ("name", "value")
SELECT 'upgrade secrets to format 2', CAST("id" AS text) FROM "revisions" ORDER BY "id" DESC LIMIT 1;
--> statement-breakpoint
DELETE FROM "memos" WHERE "name" = 'entries of the catalog file';

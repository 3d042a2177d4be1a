CREATE TABLE `search_segments` (
	`id` text PRIMARY KEY NOT NULL,
	`edition` text NOT NULL,
	`version` text NOT NULL,
	`bytes` blob NOT NULL
);

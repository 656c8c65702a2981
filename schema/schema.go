// Package schema embeds the SQL migrations, a folder for each database. They are
// append-only once released. It exports only what Inquest's own wiring needs, and
// is no API for other programs.
package schema

import "embed"

// Migrations holds the folders sqlite and postgres. Their files match one for
// one, and differ only in types and storage options.
//
//go:embed sqlite/*.sql postgres/*.sql
var Migrations embed.FS

package app

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/inquest-ci/inquest/internal/app/engine"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// A backup is a zip of a data folder's databases, whatever the results were kept in. So
// it has a schema version, and a later Inquest migrates it as it would the folder.

// freshRows is the most that a database has before its first use: an org, a project and a key.
const freshRows = 3

// Copied is what a backup or a restore has carried.
type Copied struct {
	File string `json:"file"`
	Rows int    `json:"rows"`
	// Histories is whether the embedded Temporal's were carried too.
	Histories bool `json:"workflow_histories"`
}

// Backup writes a new file with everything as it is at one moment. Others may go on writing.
func Backup(ctx context.Context, config Config, file string) (c Copied, err error) {
	if err := config.NeedData("back up"); err != nil {
		return c, err
	}
	if _, err := os.Lstat(file); err == nil {
		return c, flake.Errorf(flake.ErrConflict, "%s exists, and a backup overwrites nothing: name a new file", file)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".inquest-backup-")
	if err != nil {
		return c, fmt.Errorf("cannot write beside %s (%w): name a file in a folder that exists", file, err)
	}
	defer os.RemoveAll(scratch)

	c.File = file
	copyOf := Config{DataDir: filepath.Join(scratch, "data"), Getenv: NoVariables}
	if c.Rows, err = copyStore(ctx, config, copyOf); err != nil {
		return c, err
	}
	if c.Rows <= freshRows {
		return c, flake.Errorf(flake.ErrNotFound, "the database in %s has no results or credentials to back up: check INQUEST_DATABASE_URL and --data", config.Database())
	}
	names := []string{databaseFile}
	if _, err := os.Stat(config.path(engine.DatabaseFile)); err == nil && !config.clustered() {
		if err := engine.Copy(ctx, config.DataDir, copyOf.DataDir); err != nil {
			return c, fmt.Errorf("copy the workflow histories: %w", err)
		}
		c.Histories, names = true, append(names, engine.DatabaseFile)
	}
	draft := filepath.Join(scratch, "draft")
	if err := writeFile(draft, func(w io.Writer) error { return archive(w, copyOf.DataDir, names) }); err != nil {
		return c, err
	}
	return c, os.Rename(draft, file)
}

func copyStore(ctx context.Context, from, to Config) (rows int, err error) {
	source, err := from.openStore(ctx)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	var target *store.Store
	if target, err = to.openStore(ctx); err != nil {
		return 0, err
	}
	rows, err = target.CopyFrom(ctx, source)
	return rows, errors.Join(err, target.Close())
}

func archive(w io.Writer, dir string, names []string) error {
	z := zip.NewWriter(w)
	for _, name := range names {
		entry, err := z.Create(name)
		if err == nil {
			err = copyEntry(entry, os.DirFS(dir), name)
		}
		if err != nil {
			return err
		}
	}
	return z.Close()
}

func copyEntry(w io.Writer, from fs.FS, name string) error {
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// writeFile returns once the file is on the disk.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Sync(), file.Close())
}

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

	"github.com/gofrs/flock"

	"github.com/inquest-ci/inquest/internal/app/engine"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/store"
)

// A restore unpacks the backup in stagingFolder, commits the results, and then moves the
// histories into place. If it is killed, the next command to open the data does that
// last step, or else clears the folder away.
const stagingFolder = "inquest-restoring"

// Restore fills a database that has never been used from a backup, whole or not at all.
func Restore(ctx context.Context, config Config, file string) (c Copied, err error) {
	target, err := config.openStore(ctx)
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	staging, release, err := config.stage(ctx, target)
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, release()) }()

	_, absent := os.Stat(config.path(engine.DatabaseFile))
	canTake := absent != nil && !config.clustered()
	hasHistories, err := extract(file, staging, canTake)
	if err != nil {
		return c, err
	}
	source, err := staging.openStore(ctx)
	if err != nil {
		return c, err
	}
	defer source.Close()
	c.File, c.Histories = file, hasHistories && canTake
	if c.Rows, err = target.CopyFrom(ctx, source); err != nil { // someone else may have used the database meanwhile
		return c, errors.Join(err, os.RemoveAll(staging.path(engine.DatabaseFile)))
	} else if hasHistories && !canTake {
		config.Notice("warning: the backup's workflow histories were left in it, as only an unused embedded Temporal can take them. To read them, restore it into a new data folder too.")
	}
	return c, nil
}

// stage returns an empty folder to unpack a backup in, and what ends the restore.
func (c Config) stage(ctx context.Context, target *store.Store) (staging Config, release func() error, err error) {
	if err := target.CheckUnused(ctx); err != nil {
		return staging, nil, err
	}
	staging = Config{DataDir: c.path(stagingFolder), Getenv: NoVariables}
	if c.clustered() { // it has no data folder, and takes no histories
		staging.DataDir, release, err = stageInTemp()
		return staging, release, err
	}
	lock := flock.New(c.path(engineLock))
	if free, err := lock.TryLock(); !free {
		return staging, nil, errors.Join(err, flake.Errorf(flake.ErrConflict, "the data folder is in use by another command: stop that, and restore again"))
	}
	release = func() error { return errors.Join(c.endRestore(context.WithoutCancel(ctx), target), lock.Close()) }
	if err := os.Mkdir(staging.DataDir, 0o700); err != nil {
		return staging, nil, errors.Join(err, release())
	}
	return staging, release, nil
}

// stageInTemp makes a folder that stays locked while it is in use, and clears away those of killed restores.
func stageInTemp() (dir string, release func() error, err error) {
	const prefix = "inquest-restore-"
	locks, _ := filepath.Glob(filepath.Join(os.TempDir(), prefix+"*", engineLock)) // the pattern is sound
	for _, path := range locks {
		lock := flock.New(path)
		if free, _ := lock.TryLock(); free { // another user's cannot be opened
			_, _ = os.RemoveAll(filepath.Dir(path)), lock.Close()
		}
	}
	if dir, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	lock := flock.New(filepath.Join(dir, engineLock))
	return dir, func() error { return errors.Join(lock.Close(), os.RemoveAll(dir)) }, lock.Lock()
}

// endKilledRestore does what one left undone.
func (c Config) endKilledRestore(ctx context.Context, db *store.Store) error {
	if _, err := os.Stat(c.path(stagingFolder)); err != nil || c.clustered() {
		return nil
	}
	lock := flock.New(c.path(engineLock))
	defer lock.Close()
	if free, err := lock.TryLock(); !free {
		return errors.Join(err, flake.Errorf(flake.ErrConflict, "a restore into this data folder is under way: wait for it to end"))
	}
	return c.endRestore(ctx, db)
}

// endRestore takes the staged histories if the results were committed. The caller holds engineLock.
func (c Config) endRestore(ctx context.Context, db *store.Store) error {
	staging := Config{DataDir: c.path(stagingFolder)}
	err := db.CheckUnused(ctx)
	if errors.Is(err, flake.ErrConflict) {
		if err = os.Rename(staging.path(engine.DatabaseFile), c.path(engine.DatabaseFile)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	}
	if err != nil {
		return fmt.Errorf("end the restore: %w", err)
	}
	return os.RemoveAll(staging.DataDir)
}

func extract(file string, to Config, withHistories bool) (hasHistories bool, err error) {
	z, err := zip.OpenReader(file)
	if err == nil {
		defer z.Close()
		take := func(name string) error {
			return writeFile(to.path(name), func(w io.Writer) error { return copyEntry(w, z, name) })
		}
		_, absent := fs.Stat(z, engine.DatabaseFile)
		if hasHistories, err = absent == nil, take(databaseFile); err == nil && hasHistories && withHistories {
			err = take(engine.DatabaseFile)
		}
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && filepath.Dir(failed.Path) == filepath.Clean(to.DataDir) {
		return false, fmt.Errorf("the backup cannot be unpacked (%w), and nothing was restored: free some space, and restore again", failed.Err)
	} else if err != nil {
		return false, flake.Errorf(flake.ErrInvalid, "%s cannot be read as a backup (%w): give a whole file that `inquest backup` wrote", file, err)
	}
	return hasHistories, nil
}

package bisection

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/repo/checkout"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// clone is a disposable copy of one commit, ready for its tests.
type clone struct {
	checkout.Workspace
	commit, dir string
	// kept are the untracked paths that were there before any test ran, and others the reports among them.
	kept, others []string
}

// open returns a commit's clone. A search soon goes back and forth among a few commits, so it keeps the last few.
func (l *Lab) open(ctx context.Context, commit string) (*clone, error) {
	const few = 4
	if i := slices.IndexFunc(l.clones, func(c *clone) bool { return c.commit == commit }); i >= 0 {
		c := l.clones[i]
		l.clones = append(slices.Delete(l.clones, i, i+1), c)
		return c, c.Reset(ctx, commit, c.kept...)
	}
	if len(l.clones) == few {
		if err := l.clones[0].Remove(); err != nil {
			return nil, err
		}
		l.clones = l.clones[1:]
	}
	c := &clone{Workspace: l.Workspace.Inner(flake.ShortCommit(commit)), commit: commit}
	err := l.equip(ctx, c)
	if err == nil {
		c.kept, err = c.Untracked(ctx)
	}
	if err == nil {
		c.others, err = c.reports(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Remove())
	}
	l.clones = append(l.clones, c)
	return c, nil
}

// equip checks a commit out. Unless there is a command to set it up, it borrows the checkout's installed packages.
func (l *Lab) equip(ctx context.Context, c *clone) (err error) {
	if c.dir, err = l.Checkout.Open(ctx, c.Workspace, c.commit); err != nil {
		if checkout.Exists(c.Path("ready")) && !checkout.Exists(c.Path("tree", l.Checkout.Folder)) {
			return &NoResult{Why: "the folder of the tests is not there"}
		}
		return err
	}
	if l.Setup != "" {
		ran, err := l.exec(ctx, c, runner.Rerun{Args: []string{"sh", "-c", l.Setup}})
		if err == nil && ran.code != 0 {
			return ran.noResult(fmt.Sprint("the setup exited with ", ran.code))
		}
		return err
	}
	for _, folder := range slices.Compact([]string{"", l.Checkout.Folder}) {
		for _, name := range []string{"node_modules", "vendor"} {
			if own, link := filepath.Join(l.Checkout.Root, folder, name), c.Path("tree", folder, name); checkout.Exists(own) && !checkout.Exists(link) && !checkout.Exists(c.Path("tree", folder, "go.mod")) {
				err = errors.Join(err, os.Symlink(own, link))
			}
		}
	}
	return err
}

// reports finds those that have been written anywhere in the clone.
func (c *clone) reports(ctx context.Context) (found []string, err error) {
	paths, err := c.Untracked(ctx)
	for _, path := range paths {
		_, unread := formats.WalkReports(c.Path("tree", path), func(path string, _ int64) {
			if !slices.Contains(c.others, path) && formats.NamingOf(path) != formats.LikeArchive {
				found = append(found, path)
			}
		})
		err = errors.Join(err, unread)
	}
	return found, err
}

// variables make the clone's code the one that is tested, afresh each time.
func (c *clone) variables() []string {
	// An editable install would otherwise import the user's own files.
	python := slices.DeleteFunc([]string{filepath.Join(c.dir, "src"), c.dir, os.Getenv("PYTHONPATH")}, func(dir string) bool { return dir == "" })
	return append(c.Env(), runner.ReportEverything,
		"PYTHONPATH="+strings.Join(python, string(filepath.ListSeparator)), "GOFLAGS="+strings.TrimSpace(os.Getenv("GOFLAGS")+" -count=1"))
}

func (c *clone) getenv(name string) string {
	for _, variable := range c.variables() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return os.Getenv(name)
}

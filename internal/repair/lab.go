package repair

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Lab runs trials in a workspace.
type Lab struct {
	Runner
	Workspace Workspace
	Checkout  Checkout
	// Base is the commit under study. A patch is a commit on it, which only the workspace has.
	Base string
	// Say tells whoever is watching what is going on.
	Say func(format string, args ...any)

	// patched is the commit that is in place, unless that is Base.
	patched string
	// patience bounds a trial. A test that is running when it ends has failed.
	patience time.Duration
}

// run runs a trial on the files as they are committed, so that no trial depends on the one before.
func (l *Lab) run(ctx context.Context, t Trial) (Outcome, error) {
	if err := l.Workspace.reset(ctx, cmp.Or(l.patched, l.Base)); err != nil {
		return Outcome{}, err
	}
	if err := l.Prepare(ctx, t); err != nil {
		return Outcome{}, err
	}
	if t.Load {
		defer keepBusy()()
	}
	bounded, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	outcome, err := l.Run(bounded, t)
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	outcome.TimedOut = bounded.Err() != nil
	return outcome, err
}

// pace sets the patience from how long the whole suite takes, or has yet to.
func (l *Lab) pace(suite time.Duration) {
	const slowdown = 20 // the race detector and load together
	if l.patience = max(time.Minute, slowdown*suite); suite == 0 {
		l.patience = time.Hour
	}
}

// list bounds List, in which importing or building can hang too.
func (l *Lab) list(ctx context.Context) (units []Unit, unloadable []string, err error) {
	const patience = 30 * time.Minute
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if units, unloadable, err = l.List(bounded); ctx.Err() == nil && bounded.Err() != nil {
		err = flake.Errorf(flake.ErrInvalid, "%s had not listed the tests after %s: check what hangs as they load", l.Name(), patience)
	}
	return units, unloadable, err
}

// use puts a commit's files in place.
func (l *Lab) use(ctx context.Context, commit string) error {
	current := cmp.Or(l.patched, l.Base)
	if commit == current {
		return l.Workspace.reset(ctx, commit)
	}
	files, err := l.Workspace.move(ctx, current, commit)
	if err != nil {
		return err
	}
	l.patched = commit
	if err := l.Workspace.reset(ctx, commit); err != nil {
		return err
	}
	return l.Switch(ctx, commit, files)
}

// commit makes a commit of some files on another. It stays within the copy, whatever
// their names or the links on the way.
func (l *Lab) commit(ctx context.Context, parent string, files Files) (string, error) {
	if err := l.use(ctx, parent); err != nil {
		return "", err
	}
	tree, err := os.OpenRoot(l.Workspace.Path("tree"))
	if err != nil {
		return "", err
	}
	defer tree.Close()
	add := []string{"add", "--force", "--"}
	for name, content := range files {
		name = path.Join(l.Checkout.Folder, name)
		if err := errors.Join(tree.MkdirAll(path.Dir(name), 0o777), tree.WriteFile(name, content, 0o666)); err != nil {
			return "", err
		}
		add = append(add, name)
	}
	if _, err := l.Workspace.git().run(ctx, add...); err != nil {
		return "", err
	}
	return l.commitIndex(ctx, parent)
}

// apply makes a commit of a diff on Base.
func (l *Lab) apply(ctx context.Context, diff []byte) (string, error) {
	if err := l.use(ctx, l.Base); err != nil {
		return "", err
	}
	git := l.Workspace.git()
	git.input = diff
	if _, err := git.run(ctx, "apply", "--cached", "--whitespace=nowarn"); err != nil {
		return "", flake.Errorf(flake.ErrInvalid, "the patch does not apply to %s: %w", flake.ShortCommit(l.Base), err)
	}
	return l.commitIndex(ctx, l.Base)
}

// commitIndex gives the same change the same id, and so the builds that it has had.
func (l *Lab) commitIndex(ctx context.Context, parent string) (string, error) {
	git := l.Workspace.git()
	tree, err := git.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	git.env = signature("Inquest", "inquest@localhost", "GIT_AUTHOR_DATE=@0 +0000", "GIT_COMMITTER_DATE=@0 +0000")
	return git.run(ctx, "commit-tree", "--no-gpg-sign", "-m", "trial", "-p", parent, tree)
}

func signature(name, email string, more ...string) []string {
	return append(more, "GIT_AUTHOR_NAME="+name, "GIT_COMMITTER_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_EMAIL="+email)
}

// source returns a file, named from the top of the repository, as a commit has it; or nothing.
func (l *Lab) source(ctx context.Context, commit, file string) []byte {
	content, _ := l.Workspace.git().bytes(ctx, "cat-file", "blob", commit+":"+file)
	return content
}

// relative returns a file of the repository as the runner names it.
func (l *Lab) relative(file string) string {
	relative, _ := filepath.Rel(filepath.Join("/", l.Checkout.Folder), filepath.Join("/", file)) // both are absolute
	return filepath.ToSlash(relative)
}

package repair

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Checkout is the user's git checkout, whose files, index and branch are only read.
type Checkout struct {
	Root string
	// Folder is where the tests are, relative to Root.
	Folder string
	// Commit and Branch are its HEAD's. Dirty means that it has changes which that lacks.
	Commit, Branch string
	Dirty          bool
}

// FindCheckout returns the checkout that a folder is in.
func FindCheckout(ctx context.Context, dir string) (c Checkout, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return c, flake.Errorf(flake.ErrInvalid, "%s is not a folder: name one with pytest or Go tests, in a git checkout", dir)
	}
	for _, question := range []struct {
		answer *string
		args   string
	}{{&c.Root, "--show-toplevel"}, {&c.Folder, "--show-prefix"}, {&c.Commit, "--verify HEAD"}, {&c.Branch, "--abbrev-ref HEAD"}} {
		if *question.answer, err = git(ctx, dir, append([]string{"rev-parse"}, strings.Fields(question.args)...)...); err != nil {
			return c, flake.Errorf(flake.ErrInvalid, "%s is not in a git checkout with a commit (%w): tests run in a copy of HEAD, so commit them first", dir, err)
		}
	}
	changes, err := git(ctx, dir, "status", "--porcelain", "--", ".")
	c.Dirty = changes != ""
	return c, err
}

// git runs none of the repository's hooks.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	output, ok, err := Exec(ctx, dir, nil, append([]string{"git", "--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull}, args...)...)
	if err == nil && !ok {
		err = errors.New(flake.FirstLine(string(output)))
	}
	return strings.TrimRight(string(output), "\r\n"), err
}

// Workspace is a disposable folder with a copy of a commit in it, and room for
// notes. It is outside the checkout, whose settings a runner would otherwise find.
type Workspace string

const workspacePrefix = "inquest-repair-"

// NewWorkspace makes an empty workspace.
func NewWorkspace() (Workspace, error) {
	dir, err := os.MkdirTemp("", workspacePrefix)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as runners will report it
	}
	return Workspace(dir), err
}

// Path returns a path in the workspace.
func (w Workspace) Path(parts ...string) string {
	return filepath.Join(append([]string{string(w)}, parts...)...)
}

// check refuses a path that NewWorkspace did not give, as it comes back through a workflow.
func (w Workspace) check() error {
	if !filepath.IsAbs(string(w)) || !strings.HasPrefix(filepath.Base(string(w)), workspacePrefix) {
		return flake.Errorf(flake.ErrInvalid, "%q is not a workspace", string(w))
	}
	return nil
}

// Open returns the folder of the tests in a workspace's copy, making that if it
// is not there, as after a restart of the machine.
func (c Checkout) Open(ctx context.Context, w Workspace, commit string) (string, error) {
	if err := w.check(); err != nil {
		return "", err
	}
	tree, ready := w.Path("tree"), w.Path("ready")
	if !Exists(ready) {
		if err := w.clone(ctx, c.Root, commit); err != nil {
			return "", flake.Errorf(flake.ErrInvalid, "cannot check out %s: %w", commit, err)
		}
		if err := os.WriteFile(ready, nil, 0o600); err != nil {
			return "", err
		}
	}
	if !Exists(filepath.Join(tree, c.Folder)) {
		return "", flake.Errorf(flake.ErrInvalid, "the folder %s is not committed: tests run in a copy of HEAD, so commit it first", c.Folder)
	}
	return filepath.Join(tree, c.Folder), nil
}

// clone makes the workspace's copy. It borrows the checkout's objects; unlike a git
// worktree, it has settings and refs of its own for tests to change.
func (w Workspace) clone(ctx context.Context, from, commit string) error {
	if err := errors.Join(os.RemoveAll(w.Path("tree")), os.RemoveAll(w.Path("git")), os.MkdirAll(string(w), 0o700)); err != nil {
		return err
	}
	_, err := git(ctx, string(w), "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--separate-git-dir=git", "--", from, "tree")
	if err == nil {
		_, err = w.git(ctx, "checkout", "--quiet", "--force", "--detach", commit, "--")
	}
	if err == nil {
		_, err = w.git(ctx, "remote", "remove", "origin")
	}
	return err
}

// git names the copy's repository, so that git never looks for one in the folders above.
func (w Workspace) git(ctx context.Context, args ...string) (string, error) {
	return git(ctx, w.Path("tree"), append([]string{"--git-dir=" + w.Path("git"), "--work-tree=" + w.Path("tree")}, args...)...)
}

// Reset undoes what tests have done to a workspace's files.
func (w Workspace) Reset(ctx context.Context) error {
	changes, err := w.git(ctx, "status", "--porcelain", "--ignored", "--untracked-files=normal")
	if err == nil && changes != "" {
		if _, err = w.git(ctx, "reset", "--quiet", "--hard"); err == nil {
			_, err = w.git(ctx, "clean", "--quiet", "-ffdx")
		}
	}
	if err != nil {
		return fmt.Errorf("reset the copy of the checkout: %w", err)
	}
	return nil
}

// Remove deletes a workspace.
func (w Workspace) Remove() error {
	if err := w.check(); err != nil {
		return err
	}
	return os.RemoveAll(string(w))
}

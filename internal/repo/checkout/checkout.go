// Package checkout reads the user's git checkout, and makes disposable clones of it in which
// any commit can be run and patched.
package checkout

import (
	"context"
	"os"
	"path/filepath"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Checkout is the user's git checkout. Its files, index and current branch are only read.
type Checkout struct {
	Root string
	// Folder is where the tests are, relative to Root.
	Folder string
}

// Find returns the checkout that a folder is in.
func Find(ctx context.Context, dir string) (c Checkout, err error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return c, flake.Errorf(flake.ErrInvalid, "%s is not a folder: name one with tests, in a git checkout", dir)
	}
	git := gitCall{dir: dir}
	if c.Root, err = git.run(ctx, "rev-parse", "--show-toplevel"); err == nil {
		c.Folder, err = git.run(ctx, "rev-parse", "--show-prefix")
	}
	if err == nil {
		_, err = git.run(ctx, "rev-parse", "--verify", "HEAD")
	}
	if err != nil {
		return c, flake.Errorf(flake.ErrInvalid, "%s is not in a git checkout with a commit (%w): tests run in a copy of HEAD, so commit them first", dir, err)
	}
	return c, nil
}

func (c Checkout) git() gitCall { return gitCall{dir: c.Root} }

// Dir is the path of the folder of the tests.
func (c Checkout) Dir() string { return filepath.Join(c.Root, c.Folder) }

// Resolve returns the id of the commit that a name stands for.
func (c Checkout) Resolve(ctx context.Context, name string) (string, error) {
	commit, err := c.git().run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	if err != nil && ctx.Err() == nil {
		return "", flake.Errorf(flake.ErrInvalid, "the checkout has no commit %q: check its name, or fetch it", name)
	}
	return commit, err
}

// Branch returns the current branch, or "HEAD" if there is none.
func (c Checkout) Branch(ctx context.Context) (string, error) {
	return c.git().run(ctx, "rev-parse", "--abbrev-ref", "HEAD")
}

// Dirty reports whether the folder of the tests has changes that HEAD lacks.
func (c Checkout) Dirty(ctx context.Context) (bool, error) {
	changes, err := gitCall{dir: c.Dir()}.run(ctx, "status", "--porcelain", "--", ".")
	return changes != "", err
}

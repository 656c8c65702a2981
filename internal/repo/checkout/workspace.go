package checkout

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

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

// Inner returns a workspace inside this one, for a copy of another commit.
func (w Workspace) Inner(name string) Workspace { return Workspace(w.Path(workspacePrefix + name)) }

// Env has tests keep their temporary files where Reset removes them.
func (w Workspace) Env() []string { return []string{"TMPDIR=" + w.Path("tmp")} }

// Check refuses a path that NewWorkspace did not give, as it comes back through a workflow.
func (w Workspace) Check() error {
	if !filepath.IsAbs(string(w)) || !strings.HasPrefix(filepath.Base(string(w)), workspacePrefix) {
		return flake.Errorf(flake.ErrInvalid, "%q is not a workspace", string(w))
	}
	return nil
}

// Open returns the folder of the tests in a workspace's copy of a commit, making that
// if it is not there, as after a restart of the machine.
func (c Checkout) Open(ctx context.Context, w Workspace, commit string) (string, error) {
	if err := w.Check(); err != nil {
		return "", err
	}
	tree, ready := w.Path("tree"), w.Path("ready")
	if !Exists(ready) {
		if err := w.clone(ctx, c.Root); err != nil {
			return "", flake.Errorf(flake.ErrInvalid, "cannot copy the checkout: %w", err)
		}
		if err := os.WriteFile(ready, nil, 0o600); err != nil {
			return "", err
		}
	}
	// A crash may have left a patch in place, or git at work.
	if err := errors.Join(os.RemoveAll(w.Path("git", "index.lock")), w.force(ctx, commit)); err != nil {
		return "", flake.Errorf(flake.ErrInvalid, "cannot check out %s: %w", commit, err)
	}
	if !Exists(filepath.Join(tree, c.Folder)) {
		return "", flake.Errorf(flake.ErrInvalid, "the folder %s is not committed: tests run in a copy of HEAD, so commit it first", c.Folder)
	}
	return filepath.Join(tree, c.Folder), w.Reset(ctx, commit)
}

// clone makes the workspace's copy. It borrows the checkout's objects; unlike a git
// worktree, it has settings and refs of its own for tests to change.
func (w Workspace) clone(ctx context.Context, from string) error {
	if err := errors.Join(removeAll(w.Path("tree")), removeAll(w.Path("git")), os.MkdirAll(string(w), 0o700)); err != nil {
		return err
	}
	_, err := gitCall{dir: string(w)}.run(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--origin=origin", "--separate-git-dir=git", "--", from, "tree")
	if err == nil {
		_, err = w.git().run(ctx, "remote", "remove", "origin")
	}
	return err
}

// git names the copy's repository, so that git never looks for one in the folders above.
func (w Workspace) git() gitCall {
	return gitCall{dir: w.Path("tree"), flags: []string{"--git-dir=" + w.Path("git"), "--work-tree=" + w.Path("tree"), "--literal-pathspecs"}}
}

func (w Workspace) force(ctx context.Context, commit string) error {
	_, err := w.git().run(ctx, "checkout", "--quiet", "--force", "--detach", commit, "--")
	return err
}

// Reset undoes what tests have done to the copy of a commit, and to their temporary folder.
// It keeps some of the paths that Untracked has listed.
func (w Workspace) Reset(ctx context.Context, commit string, keep ...string) error {
	status, err := w.git().run(ctx, "status", "--porcelain=v2", "--branch", "--untracked-files=no")
	if err == nil && status != "# branch.oid "+commit+"\n# branch.head (detached)" {
		err = w.force(ctx, commit)
	}
	if err == nil { // whatever the status, which shows no empty folder
		clean := []string{"clean", "--quiet", "-ffdx"}
		for _, path := range keep {
			clean = append(clean, "--exclude=/"+literally.Replace(path))
		}
		_, err = w.git().run(ctx, clean...)
	}
	if err := errors.Join(err, removeAll(w.Path("tmp")), os.Mkdir(w.Path("tmp"), 0o700)); err != nil {
		return fmt.Errorf("reset the copy of the checkout: %w", err)
	}
	return nil
}

// literally makes a path a pattern for only itself.
var literally = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// Changed lists the files, from the top of the repository, in which two commits differ.
func (w Workspace) Changed(ctx context.Context, from, to string) ([]string, error) {
	return w.git().list(ctx, plainDiff("-z", "--name-only", from, to, "--")...)
}

// Move puts one commit in the place of another, and returns the files that differ.
// Each gets a time of that commit's own: Python takes a file of the same size and
// second for the one that it has compiled.
func (w Workspace) Move(ctx context.Context, from, to string) ([]string, error) {
	files, err := w.Changed(ctx, from, to)
	if err := errors.Join(err, w.force(ctx, to)); err != nil {
		return nil, err
	}
	at := time.Unix(1e9+int64(crc32.ChecksumIEEE([]byte(to))>>3), 0)
	for _, file := range files {
		if info, err := os.Lstat(w.Path("tree", file)); err == nil && info.Mode().IsRegular() {
			if err := os.Chtimes(w.Path("tree", file), at, at); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// Remove deletes a workspace.
func (w Workspace) Remove() error {
	if err := w.Check(); err != nil {
		return err
	}
	return removeAll(string(w))
}

// removeAll also removes the folders that a test has made read-only.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // RemoveAll will say what is wrong
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

// Exists reports whether there is a file or folder at a path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

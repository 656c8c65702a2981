package checkout

import (
	"context"
	"errors"
	"os"
	"path"

	"github.com/inquest-ci/inquest/internal/flake"
)

// CommitFiles makes a commit of some files of a folder on the parent, which is in place. It
// stays within the copy, whatever their names or the links on the way.
func (w Workspace) CommitFiles(ctx context.Context, parent, folder string, files map[string][]byte) (string, error) {
	tree, err := os.OpenRoot(w.Path("tree"))
	if err != nil {
		return "", err
	}
	defer tree.Close()
	add := []string{"add", "--force", "--"}
	for name, content := range files {
		name = path.Join(folder, name)
		if err := errors.Join(tree.MkdirAll(path.Dir(name), 0o777), tree.WriteFile(name, content, 0o666)); err != nil {
			return "", err
		}
		add = append(add, name)
	}
	if _, err := w.git().run(ctx, add...); err != nil {
		return "", err
	}
	return w.commitIndex(ctx, parent)
}

// CommitDiff makes a commit of a diff on the parent, which is in place.
func (w Workspace) CommitDiff(ctx context.Context, parent string, diff []byte) (string, error) {
	git := w.git()
	git.input = diff
	if _, err := git.run(ctx, "apply", "--cached", "--whitespace=nowarn"); err != nil {
		return "", flake.Errorf(flake.ErrInvalid, "the patch does not apply to %s: %w", flake.ShortCommit(parent), err)
	}
	return w.commitIndex(ctx, parent)
}

// commitIndex gives the same change the same id, and so the builds that it has had.
func (w Workspace) commitIndex(ctx context.Context, parent string) (string, error) {
	git := w.git()
	tree, err := git.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	git.env = signature("Inquest", "inquest@localhost", "GIT_AUTHOR_DATE=@0 +0000", "GIT_COMMITTER_DATE=@0 +0000")
	return git.run(ctx, "commit-tree", "--no-gpg-sign", "-m", "patch", "-p", parent, tree)
}

func signature(name, email string, more ...string) []string {
	return append(more, "GIT_AUTHOR_NAME="+name, "GIT_COMMITTER_NAME="+name, "GIT_AUTHOR_EMAIL="+email, "GIT_COMMITTER_EMAIL="+email)
}

// Source returns a file, named from the top of the repository, as a commit has it; or nothing.
func (w Workspace) Source(ctx context.Context, commit, file string) []byte {
	content, _ := w.git().bytes(ctx, "cat-file", "blob", commit+":"+file)
	return content
}

// Diff returns the diff of two commits, with any more of git's flags.
func (w Workspace) Diff(ctx context.Context, from, to string, flags ...string) ([]byte, error) {
	return w.git().bytes(ctx, plainDiff(append(flags, from, to, "--")...)...)
}

// Untracked lists the files and folders in the copy that git does not know.
func (w Workspace) Untracked(ctx context.Context) ([]string, error) {
	return w.git().list(ctx, "ls-files", "-z", "--others", "--directory")
}

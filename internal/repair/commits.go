package repair

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"

	"github.com/inquest-ci/inquest/internal/flake"
)

// current returns the commit whose files are in place.
func (l *Lab) current() string { return cmp.Or(l.patched, l.Base) }

// use puts a commit's files in place.
func (l *Lab) use(ctx context.Context, commit string) error {
	current := l.current()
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

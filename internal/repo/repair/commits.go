package repair

import (
	"cmp"
	"context"
)

// current returns the commit whose files are in place.
func (l *Lab) current() string { return cmp.Or(l.patched, l.Base) }

// use puts a commit's files in place.
func (l *Lab) use(ctx context.Context, commit string) error {
	current := l.current()
	if commit == current {
		return l.Workspace.Reset(ctx, commit)
	}
	files, err := l.Workspace.Move(ctx, current, commit)
	if err != nil {
		return err
	}
	l.patched = commit
	if err := l.Workspace.Reset(ctx, commit); err != nil {
		return err
	}
	return l.Switch(ctx, commit, files)
}

// commit makes a commit of some files on another.
func (l *Lab) commit(ctx context.Context, parent string, files Files) (string, error) {
	if err := l.use(ctx, parent); err != nil {
		return "", err
	}
	return l.Workspace.CommitFiles(ctx, parent, l.Checkout.Folder, files)
}

// apply makes a commit of a diff on Base.
func (l *Lab) apply(ctx context.Context, diff []byte) (string, error) {
	if err := l.use(ctx, l.Base); err != nil {
		return "", err
	}
	return l.Workspace.CommitDiff(ctx, l.Base, diff)
}

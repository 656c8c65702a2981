package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// OwnPatch is a change that the user has made.
type OwnPatch struct {
	// Base is the commit that Diff applies to.
	Base string
	Diff []byte
	// Files are those that it changes, and LeftOut the untracked ones that are no Python or Go source.
	Files, LeftOut []string
}

// OwnPatch returns how the checkout's files differ from where its branch left another.
// Without another it takes the uncommitted changes, or if there are none the last commit.
func (c Checkout) OwnPatch(ctx context.Context, other string) (OwnPatch, error) {
	if other == "" {
		p, err := c.changesSince(ctx, "HEAD")
		if _, first := c.Resolve(ctx, "HEAD^"); err != nil || len(p.Diff) > 0 || first != nil {
			return p, err
		}
		return c.changesSince(ctx, "HEAD^")
	}
	commit, err := c.Resolve(ctx, other)
	if err != nil {
		return OwnPatch{}, err
	}
	if commit, err = c.git().run(ctx, "merge-base", commit, "HEAD"); err != nil {
		return OwnPatch{}, flake.Errorf(flake.ErrInvalid, "%s shares no history with HEAD: name the branch or commit that your patch starts from", other)
	}
	return c.changesSince(ctx, commit)
}

// changesSince adds new source files to a copy of the index, so that git compares them too.
func (c Checkout) changesSince(ctx context.Context, name string) (p OwnPatch, err error) {
	if p.Base, err = c.Resolve(ctx, name); err != nil {
		return p, err
	}
	untracked, err := c.git().list(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return p, err
	}
	isSource := func(file string) bool {
		return slices.Contains(strings.Fields(".py .go .java .kt .js .jsx .mjs .cjs .ts .tsx .mts .cts"), path.Ext(file))
	}
	p.LeftOut = slices.DeleteFunc(slices.Clone(untracked), func(file string) bool { return isSource(file) || path.Ext(file) == ".pyc" })
	sources := slices.DeleteFunc(untracked, func(file string) bool { return !isSource(file) })

	scratch, err := os.MkdirTemp("", "inquest-index-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(scratch)
	git := gitCall{dir: c.Root, flags: []string{"--literal-pathspecs", "-c", "core.splitIndex=false"}, env: []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}}
	if err := c.copyIndex(ctx, filepath.Join(scratch, "index")); err != nil {
		return p, err
	}
	if len(sources) > 0 {
		git.input = []byte(strings.Join(sources, "\x00"))
		if _, err := git.run(ctx, "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return p, err
		}
	}
	if p.Files, err = git.list(ctx, plainDiff("-z", "--name-only", "--ignore-submodules=dirty", p.Base, "--")...); err != nil {
		return p, err
	}
	p.Diff, err = git.bytes(ctx, plainDiff("--binary", "--ignore-submodules=dirty", p.Base, "--")...)
	return p, err
}

// copyIndex keeps its time, by which git knows which of its entries to doubt.
func (c Checkout) copyIndex(ctx context.Context, to string) error {
	from, err := c.git().run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	index, err := os.ReadFile(from)
	return errors.Join(err, os.WriteFile(to, index, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

package ci

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/edits"
	"github.com/inquest-ci/inquest/internal/repo/runner"
)

// noteEdits tells the gate what the change does to the tests that failed or that it renames,
// and picks those to burn in. Base is the commit that the change starts from, if git knows it.
func (j *job) noteEdits(ctx context.Context, base string, failed bool) {
	const mostFiles, mostBytes = 2000, 4 << 20
	paths := slices.DeleteFunc(slices.Clone(j.request.ChangedFiles), func(path string) bool { return !edits.MayHoldTests(path) })
	if base == "" && j.changedFiles == "" && j.burnIn {
		j.c.Warn("nothing was burnt in, as git cannot tell what the change is: fetch its base, as with fetch-depth: 2, or give --changed-files")
	}
	if len(paths) > mostFiles && j.burnIn {
		j.c.Warn(fmt.Sprintf("nothing was burnt in, as the change has more than %d test files", mostFiles))
	}
	if len(paths) == 0 || base == "" && !j.burnIn || len(paths) > mostFiles {
		return
	}
	root, files := git(ctx, ".", "rev-parse", "--show-toplevel"), make([]edits.File, len(paths))
	for i, path := range paths {
		files[i].Path = path
		if info, err := os.Lstat(filepath.Join(root, path)); err == nil && (!info.Mode().IsRegular() || info.Size() > mostBytes) {
			continue
		}
		after, _ := os.ReadFile(filepath.Join(root, path)) // it may have been deleted
		if files[i].After = string(after); base != "" {
			files[i].Before = git(ctx, ".", "cat-file", "blob", base+":"+path)
		}
	}
	if !failed && !j.burnIn && !slices.ContainsFunc(files, func(f edits.File) bool { return f.Before != "" }) {
		return
	}
	upload, _ := j.reports.read(formats.Masking{RawNames: true}) // the server has read them
	change := edits.Read(files)
	for i := 0; failed && i < len(change.Removed); i++ {
		j.request.RemovedTitles = append(j.request.RemovedTitles, masking().Name(change.Removed[i]))
	}
	for _, r := range upload.Results {
		test := runner.NameOf(r)
		edit := change.Of(test)
		if base == "" && edit.Kind == flake.TestAdded { // with only a list of files, any of their tests may have changed
			edit.Kind = flake.TestEdited
		}
		changed := edit.Kind != flake.TestUntouched && !edit.Certain
		if changed && j.burnIn && r.RunError == 0 && r.Outcome != flake.Skipped {
			j.toBurnIn = append(j.toBurnIn, test)
		}
		if edit.Kind == "" || !r.HasFailure() && edit.Kind != flake.TestRenamed && (!changed || !j.burnIn) {
			continue
		}
		told := flake.TestEdit{Test: j.id(test), Kind: edit.Kind, Certain: edit.Certain}
		if edit.Kind == flake.TestRenamed {
			told.Was = j.id(edit.Was)
		}
		j.request.Edits = append(j.request.Edits, told)
	}
}

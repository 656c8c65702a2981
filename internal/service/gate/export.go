package gate

import (
	"context"
	"io"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/signature"
	"github.com/inquest-ci/inquest/internal/store"
)

// Export returns a function that writes a project's history file.
// The one for a gate has only what a pull request's gate needs, and no failure text.
func Export(ctx context.Context, project store.Project, forGate bool) (write func(io.Writer) error, err error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	branch, err := snapshot.DefaultBranch(ctx)
	return func(w io.Writer) (err error) {
		file, hidden := formats.NewHistoryWriter(w, branch), hiddenTexts{}
		if forGate {
			err = snapshot.EachUploadForGate(ctx, func(u flake.Upload) error { return file.Write(hidden.hide(u)) })
		} else {
			err = snapshot.EachUpload(ctx, file.Write)
		}
		if err != nil {
			return err
		}
		return file.Flush()
	}, err
}

// hiddenTexts remembers the digests of some failures, as the same texts come again and again.
type hiddenTexts map[signature.Texts]signature.Texts

// hide takes from an upload all that tests have written, but for their names.
func (known hiddenTexts) hide(u flake.Upload) flake.Upload {
	const remembered = 1000
	if u.Tags, u.Digest = nil, [16]byte{}; u.CutShort != "" {
		u.CutShort = "the runner stopped early"
	}
	for i, r := range u.Results {
		u.Results[i].Duration = flake.NoDuration
		for j, a := range r.Attempts {
			texts := signature.TextsOf(a)
			if a.Outcome != flake.Failed {
				texts = signature.Texts{}
			}
			if _, ok := known[texts]; !ok {
				if len(known) == remembered {
					clear(known)
				}
				known[texts] = signature.Hide(texts)
			}
			r.Attempts[j] = flake.Attempt{Outcome: a.Outcome, Duration: flake.NoDuration, Message: known[texts].Message, Output: known[texts].Output}
		}
	}
	return u
}

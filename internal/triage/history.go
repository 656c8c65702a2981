package triage

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/signature"
	"github.com/inquest-ci/inquest/internal/store"
)

// Import stores a history file, whole or not at all. It queues no investigation.
func (s *Service) Import(ctx context.Context, ref flake.ProjectRef, name string, file io.Reader) (flake.ImportReceipt, error) {
	if err := flake.CheckProject(ref.Project); err != nil {
		return flake.ImportReceipt{}, err
	}
	if admit := formats.AdmissionOf(ctx); admit != nil { // a small file may unpack to a large one
		if err := admit(); err != nil {
			return flake.ImportReceipt{}, err
		}
	}
	history, err := formats.ReadHistory(name, file, s.Now())
	if err == nil {
		err = checkStart(history.Newest, s.Now())
	}
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	project, err := s.Store.EnsureProject(ctx, ref)
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	if history.Undated {
		if history.Uploads, err = placeBeforeIngested(ctx, project, history); err != nil {
			return flake.ImportReceipt{}, err
		}
		history.Warnings = append(history.Warnings, "the file has no started_at, so its runs are taken to be in the order of their ids, and before any that were ingested")
	}
	saved, err := project.SaveEach(ctx, history.Uploads, s.Now())
	if err != nil {
		return flake.ImportReceipt{}, err
	}
	if saved.ToStoredRuns > 0 {
		history.Warnings = append(history.Warnings, "some rows are new to runs that were already stored. They were added and replace nothing: where they disagree, a failure stands")
	}
	return flake.ImportReceipt{Runs: history.Runs, Results: history.Rows, Duplicate: saved.Uploads == 0, Warnings: append([]string{}, history.Warnings...)}, nil
}

// placeBeforeIngested moves undated runs to before the first that CI sent, as a
// history is of the past.
func placeBeforeIngested(ctx context.Context, project store.Project, history formats.History) (iter.Seq[flake.Upload], error) {
	first, err := project.FirstIngested(ctx)
	if err != nil || first.IsZero() {
		return history.Uploads, err
	}
	shift := first.Sub(history.Newest.StartedAt) - time.Millisecond
	return func(yield func(flake.Upload) bool) {
		for u := range history.Uploads {
			if u.Run.StartedAt = u.Run.StartedAt.Add(shift); !yield(u) {
				return
			}
		}
	}, nil
}

// Export finds a project, and returns a function that writes its history file.
// The one for a gate has only what a pull request's gate needs, and no failure text.
func (s *Service) Export(ctx context.Context, ref flake.ProjectRef, forGate bool) (write func(io.Writer) error, err error) {
	snapshot, err := s.snapshot(ctx, ref)
	if err != nil {
		return nil, err
	}
	if err := s.Store.Ping(ctx); err != nil { // once rows are being sent, no reason can be given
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

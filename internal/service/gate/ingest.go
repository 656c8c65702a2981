package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/store"
)

// Reports yields an upload's files one by one, and then io.EOF.
type Reports func() (name string, report io.Reader, err error)

// Ingest reads reports and stores them as one upload, whole or not at all.
func Ingest(ctx context.Context, db *store.Store, ref flake.ProjectRef, origin flake.Origin, next Reports, now time.Time) (flake.Receipt, error) {
	if err := errors.Join(flake.CheckProject(ref.Project), origin.Check()); err != nil {
		return flake.Receipt{}, err
	}
	origin.Attempt = cmp.Or(origin.Attempt, 1)
	if secret.Mask(origin.Run.Link) != origin.Run.Link { // masked, it would lead nowhere
		origin.Run.Link = ""
	}
	origin.Run.TargetBranch = cmp.Or(origin.Run.TargetBranch, flake.QueueTarget(origin.Run.Branch))

	for name, value := range origin.Tags {
		if origin.Tags[name] = secret.Mask(value); secret.IsName(name) {
			origin.Tags[name] = secret.Masked
		}
	}
	if err := checkStart(origin.Run, now); err != nil {
		return flake.Receipt{}, err
	}

	upload, warnings, err := readUpload(ctx, origin, next)
	if err != nil {
		return flake.Receipt{}, err
	}
	if upload.Run.ID == "" { // named by its content, so that sending it twice changes nothing
		upload.Run.ID = fmt.Sprintf("local-%x", upload.Digest[:5])
	}
	project, err := db.EnsureProject(ctx, ref)
	if err != nil {
		return flake.Receipt{}, err
	}
	if !upload.Imported && upload.Run.StartedAt.After(now.Add(time.Hour)) {
		warnings = append(warnings, "the run is said to start on "+flake.FormatTime(upload.Run.StartedAt)+", which is in the future, so it is dated now: check the clock, or --started-at")
	}
	if upload.Run.StartedAt, err = startOf(ctx, project, upload.Origin, now); err != nil {
		return flake.Receipt{}, err
	}
	more, err := readWithHistory(ctx, project, &upload)
	if err != nil {
		return flake.Receipt{}, err
	}
	return save(ctx, project, upload, now, append(warnings, more...))
}

// startOf dates a run by this clock, unless it says that it is from the past. Windows count back
// from the newest run, so one from the future would hide all that came after it.
func startOf(ctx context.Context, project store.Project, origin flake.Origin, now time.Time) (time.Time, error) {
	if said := origin.Run.StartedAt; !said.IsZero() && (origin.Imported || said.Before(now)) {
		return said, nil
	}
	_, began, err := project.Unended(ctx, origin.Run.ID)
	if began.IsZero() {
		return now, err
	}
	return began, err
}

// readWithHistory settles what an upload's reports leave open, by the job's earlier ones.
func readWithHistory(ctx context.Context, project store.Project, upload *flake.Upload) (warnings []string, err error) {
	if warnings, err = settleRepeats(ctx, project, upload); err != nil {
		return nil, err
	}
	return warnings, followGeneratedNames(ctx, project, upload)
}

func save(ctx context.Context, project store.Project, upload flake.Upload, now time.Time, warnings []string) (flake.Receipt, error) {
	saved, err := project.SaveUploads(ctx, []flake.Upload{upload}, now)
	if err != nil {
		return flake.Receipt{}, err
	}

	if len(saved.Clashes) > 0 {
		names := make([]string, len(saved.Clashes))
		for i, test := range saved.Clashes {
			names[i] = test.String()
		}
		warnings = append(warnings, formats.ClashWarning(names, "another upload of this run and env"))
	}
	if upload.Run.Dirty {
		warnings = append(warnings, "the checkout has uncommitted changes, so these results are stored but count towards no verdict")
	}
	return flake.Receipt{
		Upload: saved.Last, Run: upload.Run.ID, Attempt: upload.Attempt, Job: upload.Job, Shard: upload.Shard, Env: upload.Env,
		Commit: upload.Run.Commit, Branch: upload.Run.Branch,
		Counts: flake.Count(upload.Results), RunErrors: runErrors(upload.Results),
		Duplicate: saved.Uploads == 0, Warnings: append([]string{}, warnings...),
	}, nil
}

// checkStart refuses a mistyped year. Windows count back from the newest run, so
// one such run would push all real results out of them.
func checkStart(run flake.Run, now time.Time) error {
	if run.StartedAt.After(now.AddDate(1, 0, 0)) {
		return flake.Errorf(flake.ErrInvalid, "run %q starts on %s, more than a year from now: correct its date", run.ID, run.StartedAt.Format(time.DateOnly))
	}
	return nil
}

func readUpload(ctx context.Context, origin flake.Origin, next Reports) (flake.Upload, []string, error) {
	batch := formats.Batch{Admit: formats.AdmissionOf(ctx)}
	for files := 0; ; files++ {
		name, report, err := next()
		switch {
		case errors.Is(err, io.EOF) && files == 0:
			return flake.Upload{}, nil, flake.Errorf(flake.ErrInvalid, "the upload has no files: send at least one report")
		case errors.Is(err, io.EOF):
			upload, warnings := batch.Upload(origin)
			return upload, warnings, nil
		case err == nil:
			err = batch.Read(name, report)
		}
		if err != nil {
			return flake.Upload{}, nil, err
		}
	}
}

func runErrors(results []flake.Result) []flake.RunError {
	found := []flake.RunError{}
	for _, r := range results {
		if r.RunError != 0 && r.HasFailure() {
			found = append(found, flake.RunError{Kind: r.RunError.String(), Suite: r.Suite, Name: r.Name, Message: r.Attempts[0].Message})
		}
	}
	return found
}

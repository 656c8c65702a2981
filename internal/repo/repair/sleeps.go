package repair

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// noteSleeps finds those that the patch removes from a file. One that it only changes needs review anyway.
func (v *verification) noteSleeps(file string, before, after []Fact) {
	if len(difference(before, after, Sleep, false)) > 0 {
		return
	}
	lost := difference(before, after, Sleep, true)
	for _, f := range before {
		if f.Kind == Sleep && slices.ContainsFunc(lost, func(l Fact) bool { return l.Text == f.Text }) {
			v.sleeps[file] = append(v.sleeps[file], f.Line)
		}
	}
	v.polls = v.polls || len(difference(after, before, Poll, true)) > 0
}

// sleptTooLittle checks that the sleeps that the patch removes were too short. If the test
// fails however long they are, they may be there to see that something still holds later,
// and a test that looks sooner passes by missing a bug.
func (v *verification) sleptTooLittle(ctx context.Context) (finding, error) {
	if len(v.sleeps) == 0 {
		return finding{}, nil
	}
	// Each run takes that long, so they grow only as far as they must.
	const least, most, growth = 100 * time.Millisecond, 10 * time.Second, 4
	var found finding
	for more := least; more < most; more *= growth {
		err := v.prolong(ctx, more)
		if err == nil {
			found, err = v.passesProlonged(ctx)
		}
		if err != nil || found.outcome == "" {
			return found, err
		}
	}
	const why = "a sleep that may check that something still holds: the test also fails with that sleep much longer"
	if v.polls {
		v.Undone = true
		return failed(repairs.CouldNotVerify, found.output, "The patch cuts short %s.", why)
	}
	v.doubts = append(v.doubts, "removes "+why)
	return finding{}, nil
}

// prolong puts the unpatched test in place, with those sleeps longer.
func (v *verification) prolong(ctx context.Context, more time.Duration) (err error) {
	files := Files{}
	for file, lines := range v.sleeps {
		if files[v.relative(file)], err = v.Prolong(ctx, v.Workspace.Source(ctx, v.Base, file), lines, more); err != nil {
			return err
		}
	}
	commit, err := v.commit(ctx, v.Base, files)
	if err != nil {
		return err
	}
	return v.use(ctx, commit)
}

func (v *verification) passesProlonged(ctx context.Context) (finding, error) {
	const mostProlonged = 50 // since each run sleeps that long
	for _, r := range v.Reproducers {
		r.Race = false // to which no sleep is long enough
		for run := range min(r.proofRuns()/2, mostProlonged) {
			if found, err := v.passesOnce(ctx, v.testRun(r, run), "a run"); err != nil || found.outcome != "" {
				return found, err
			}
		}
	}
	return finding{}, nil
}

package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
)

// LoadInput reads what the gate needs, and returns the window that its decisions rest on.
func LoadInput(ctx context.Context, project store.Project, c *rules.GateInput, now time.Time) (*flake.Window, error) {
	snapshot, err := project.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	c.UsualFailures = map[flake.Job]int{}
	g := loader{Snapshot: snapshot, in: c, now: now, passedSince: map[string]bool{}}
	if g.run, err = snapshot.Run(ctx, c.Run); errors.Is(err, flake.ErrNotFound) && c.Upload == 0 { // its jobs may all have failed to report
		if _, unread := g.jobs(ctx, nil); unread != nil || len(c.JobAnswers)+len(c.Unended) > 0 {
			return new(flake.Window), unread
		}
	}
	if err != nil {
		return nil, err
	}
	g.Snapshot, g.rosters = snapshot.Judging(g.run), snapshot.Rosters(ctx, g.run)
	if g.uploads, err = snapshot.Uploads(ctx, g.run); err != nil {
		return nil, err
	}
	gather := g.wholeRun
	if c.Upload != 0 {
		gather = g.oneJob
	}
	tests, err := gather(ctx)
	if err = errors.Join(err, g.rosters.Err()); err != nil {
		return nil, err
	}
	if c.Upload == 0 {
		return g.decide(ctx, tests)
	}
	return g.decideJob(ctx, tests)
}

// loader reads the gate's input.
type loader struct {
	store.Snapshot
	rosters *store.RosterReader
	run     store.Run
	uploads []store.Upload // all of the run's
	in      *rules.GateInput
	now     time.Time
	// passedSince has the ids of the tests that are judged although they failed only in a job's earlier attempt.
	passedSince map[string]bool
}

func (g loader) decide(ctx context.Context, tests []store.Test) (*flake.Window, error) {
	c, v := g.in, evidence.Viewpoint{Snapshot: g.Snapshot, AsOf: g.run.StartedAt}
	w, err := v.Collect(ctx, tests, g.run.ID, store.Outcomes, g.now)
	if err != nil {
		return nil, err
	}
	c.Failures = slices.DeleteFunc(rules.Decide(w, g.run.ID), func(f flake.Failure) bool {
		ofJob := c.Job == nil || f.Env == c.Job.Env && (!g.passedSince[f.ID] || f.Reason == flake.ReasonRuledReal)
		return !ofJob && f.Reason != flake.ReasonTooManyTests
	})
	if slices.ContainsFunc(c.Failures, func(f flake.Failure) bool { return f.Decision == flake.Excused && f.Reason != flake.ReasonRecovered }) {
		if w, err = g.decideLast(ctx, tests, w); err != nil {
			return nil, err
		}
	}
	if len(c.ChangedFiles) > 0 && len(c.Failures) > 0 {
		if err := v.AddExamples(ctx, w); err != nil {
			return nil, err
		}
		rules.NoteChanges(w, c.Failures, c.ChangedFiles)
	}
	return w, nil
}

// decideLast takes a second opinion if runs that were stored before this one are dated after it.
func (g loader) decideLast(ctx context.Context, tests []store.Test, w *flake.Window) (*flake.Window, error) {
	newest, err := g.NewestBefore(ctx, g.uploads[0])
	if err != nil || !newest.After(g.run.StartedAt) || g.uploads[0].Imported {
		return w, err
	}
	later, err := evidence.Viewpoint{Snapshot: g.Snapshot, AsOf: newest}.Collect(ctx, tests, g.run.ID, store.Outcomes, g.now)
	if err != nil || !slices.ContainsFunc(later.Runs, func(r flake.Run) bool { return r.ID == g.run.ID }) {
		return w, err
	}
	rules.DecideLast(later, g.run.ID, g.in.Failures)
	return later, nil
}

// oneJob returns the tests that failed in an upload, and those that failed in an
// earlier attempt and that it has not run again, or on which someone has ruled.
func (g loader) oneJob(ctx context.Context) ([]store.Test, error) {
	upload, err := findUpload(g.run, g.uploads, g.in.Upload)
	if err != nil {
		return nil, err
	}
	tries := g.tries(ctx)
	own := tries[slices.IndexFunc(tries, func(t rules.Try) bool { return t.Upload == upload.ID })]
	earlier := slices.DeleteFunc(slices.Clone(g.uploads), func(u store.Upload) bool {
		i := slices.IndexFunc(tries, func(t rules.Try) bool { return t.Upload == u.ID })
		return i < 0 || !rules.Replaces(own, tries[i], tries)
	})
	g.in.Job, g.in.Uploads = &upload.Job, []flake.UploadStatus{g.rosters.Status(ctx, upload)}
	g.addUsualFailures(ctx, []store.Upload{upload})
	if !g.in.Subset {
		completeness := g.rosters.CompletenessOfJob(ctx, upload, g.uploads)
		completeness.HadFailure = g.hadFailure(ctx, append(earlier, upload))
		g.in.Completeness = []flake.Completeness{completeness}
	}

	tests, err := g.FailedInUploads(ctx, upload)
	if err != nil || len(earlier) == 0 {
		return tests, err
	}
	before, err := g.FailedInUploads(ctx, earlier...)
	if err != nil {
		return nil, err
	}
	passed, ruled := g.rosters.Passed(ctx, upload), make([]flake.History, len(before))
	err = g.AddRulings(ctx, ruled, before, g.now)
	for i, t := range before {
		switch {
		case slices.ContainsFunc(tests, func(other store.Test) bool { return other.ID == t.ID }):
		case !g.rosters.Has(passed, t):
			tests = append(tests, t)
		case len(ruled[i].Rulings) > 0: // a failure that is real does not end with a lucky attempt
			tests, g.passedSince[t.ID] = append(tests, t), true
		}
	}
	return tests, err
}

// addUsualFailures reads those of some uploads in one env and component, if they have enough for that to matter.
func (g loader) addUsualFailures(ctx context.Context, uploads []store.Upload) {
	failed := 0
	for _, u := range uploads {
		failed += g.rosters.Failed(ctx, u)
	}
	if failed >= rules.OutageSize {
		g.in.UsualFailures[placeOf(uploads[0].Job)] = g.rosters.UsualFailures(ctx, uploads[0], g.in.Job != nil)
	}
}

func (g loader) hadFailure(ctx context.Context, uploads []store.Upload) bool {
	return slices.ContainsFunc(uploads, func(u store.Upload) bool { return u.CutShort != "" || g.rosters.Failed(ctx, u) > 0 })
}

func findUpload(run store.Run, uploads []store.Upload, id int64) (store.Upload, error) {
	i := slices.IndexFunc(uploads, func(u store.Upload) bool { return u.ID == id && u.Rerun == 0 })
	if i < 0 {
		return store.Upload{}, flake.Errorf(flake.ErrNotFound, "run %q has no upload %d: use the run and upload of one receipt", run.ID, id)
	}
	return uploads[i], nil
}

// tries lists the run's uploads, without the gate's reruns. Only a job with several attempts needs their tests.
func (g loader) tries(ctx context.Context) (tries []rules.Try) {
	retried := map[flake.Job]bool{}
	for _, u := range g.uploads {
		retried[u.AnyAttempt()] = retried[u.AnyAttempt()] || u.Attempt > 1
	}
	for _, u := range g.uploads {
		if try := (rules.Try{Job: u.Job, Upload: u.ID}); u.Rerun == 0 {
			if retried[u.AnyAttempt()] {
				try.Tests = g.rosters.Roster(ctx, u)
			}
			tries = append(tries, try)
		}
	}
	return tries
}

// jobs adds to the input the answers and beginnings that no later attempt has replaced, and
// returns every try of the run, of which those with an upload are given.
func (g loader) jobs(ctx context.Context, tries []rules.Try) ([]rules.Try, error) {
	answers, err := g.Answers(ctx, g.in.Run)
	elsewhere, unread := g.CheckoutAnswers(ctx, g.in.Run)
	unended, _, unknown := g.Unended(ctx, g.in.Run)
	answers = slices.DeleteFunc(append(answers, elsewhere...), func(a flake.Answer) bool { return a.Job == nil })
	tryOf := make([]rules.Try, len(answers))
	for i, a := range answers {
		if at := slices.IndexFunc(tries, func(t rules.Try) bool { return t.Upload == a.Upload && a.Upload != 0 }); at >= 0 {
			tryOf[i] = tries[at]
		} else {
			tryOf[i] = rules.Try{Job: *a.Job}
			tries = append(tries, tryOf[i])
		}
	}
	for _, job := range unended {
		tries = append(tries, rules.Try{Job: job})
	}
	for i, a := range answers {
		if !rules.Replaced(tryOf[i], tries) {
			g.in.JobAnswers = append(g.in.JobAnswers, a)
		}
	}
	g.in.Unended = slices.DeleteFunc(unended, func(job flake.Job) bool { return rules.Replaced(rules.Try{Job: job}, tries) })
	return tries, errors.Join(err, unread, unknown)
}

// wholeRun takes each job as its last attempt left it, and returns the tests that failed in any.
func (g loader) wholeRun(ctx context.Context) ([]store.Test, error) {
	tries, err := g.jobs(ctx, g.tries(ctx))
	if err != nil {
		return nil, err
	}
	var jobs, places []flake.Job
	replaced, hadFailure := map[int64]bool{}, map[flake.Job]bool{}
	for _, try := range tries {
		jobs, replaced[try.Upload] = append(jobs, try.AnyAttempt()), rules.Replaced(try, tries)
		hadFailure[placeOf(try.Job)] = hadFailure[placeOf(try.Job)] || try.Upload == 0
	}
	standing := map[flake.Job][]store.Upload{}
	for _, u := range g.uploads {
		place := placeOf(u.Job)
		if hadFailure[place] = hadFailure[place] || g.hadFailure(ctx, []store.Upload{u}); u.Rerun > 0 || replaced[u.ID] {
			continue
		}
		if standing[place] == nil {
			places = append(places, place)
		}
		standing[place], g.in.Uploads = append(standing[place], u), append(g.in.Uploads, g.rosters.Status(ctx, u))
	}
	red := slices.ContainsFunc(g.in.Uploads, func(a flake.UploadStatus) bool { return a.Failed > 0 })
	for _, place := range places {
		g.addUsualFailures(ctx, standing[place])
		if !g.in.Subset && !slices.ContainsFunc(standing[place], func(u store.Upload) bool { return u.Extent == flake.Subset }) {
			completeness := g.rosters.CompletenessOfEnv(ctx, standing[place], g.uploads)
			completeness.HadFailure = hadFailure[place] || red
			g.in.Completeness = append(g.in.Completeness, completeness)
		}
	}

	earlier, err := g.EarlierJobs(ctx, g.run, g.now)
	if err != nil {
		return nil, err
	}
	g.in.MissingJobs = rules.MissingJobs(jobs, earlier)
	return g.FailedIn(ctx, g.run)
}

// placeOf is the env and component of a job. Within one, tests may be dealt anew in each run.
func placeOf(job flake.Job) flake.Job { return flake.Job{Env: job.Env, Component: job.Component} }

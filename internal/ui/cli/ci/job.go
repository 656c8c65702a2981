package ci

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// job is one CI job on its way through the gate.
type job struct {
	gateOptions
	c       *console.Console
	api     *client.Client
	noStore error // why there is no api
	tries   tryCount
	planner *runner.Planner // nil if nothing is to be run again
	// toBurnIn are the tests that the change adds or edits.
	toBurnIn []flake.Test
	// scratch is a folder for what lasts only as long as the gate. It is empty if the disk has no room.
	scratch string

	request flake.GateRequest
	exit    *runner.Exit  // nil without a command
	took    time.Duration // by the command
	reports *reports      // nil if there is none to use
}

// judge runs the command, stores its reports, reruns what history cannot decide,
// and asks for the answer.
func (j *job) judge(ctx context.Context) (_ flake.Answer, err error) {
	if j.scratch, err = os.MkdirTemp("", "inquest-gate-"); err != nil {
		j.c.Warn(fmt.Sprintf("there is no temporary folder, so nothing is rerun (%s): free some space, or set TMPDIR", err))
		j.planner = nil
	}
	j.tries = countTry(j.gateOptions, j.c.Getenv)
	// Before the tests, which may change tracked files.
	j.origin = DetectOrigin(ctx, j.origin, j.c.Getenv, ".")
	if j.request.Run = j.origin.Run.ID; j.tries.earlier > 0 {
		j.origin.Attempt = max(j.origin.Attempt, 1) + j.tries.earlier
	}

	if len(j.command) == 0 {
		err = j.takeReports()
	} else {
		j.begin(ctx)
		err = j.runCommand()
	}
	if err != nil {
		return flake.Answer{}, j.giveUp(ctx, flake.ReasonMissingReport, err)
	}
	if j.exit != nil && j.exit.Interrupted { // it was meant for the command, whose results are still worth keeping
		ctx = context.WithoutCancel(ctx)
	}
	var changed change
	var askingGit sync.WaitGroup
	run := j.origin.Run
	askingGit.Go(func() { changed = findChange(ctx, run, j.changedFiles == "") })
	receipt, err := j.store(ctx)
	askingGit.Wait()
	if err != nil {
		return flake.Answer{}, j.giveUp(ctx, flake.ReasonUnreadableReport, err)
	}
	j.request.Branched, j.request.Tree = changed.branched, changed.tree
	if j.changedFiles == "" {
		j.request.ChangedFiles, j.request.DeletedFiles = changed.files, changed.deleted
	}
	failed := receipt.Failed > 0
	if receipt.Upload != 0 {
		j.noteEdits(ctx, changed.base, failed || receipt.Recovered > 0)
	}
	if j.planner != nil && (failed && j.rerun != "" || len(j.toBurnIn) > 0) && len(receipt.RunErrors)+len(j.request.Problems) == 0 {
		if err := j.runAgain(ctx, failed); err != nil {
			return flake.Answer{}, err
		}
	}
	return j.ask(ctx)
}

// begin tells the gate of the whole run to wait for this job. The tests run whether or not that works.
func (j *job) begin(ctx context.Context) {
	if j.noStore != nil || j.request.Run == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	// The key is given to the gate even after an error, as only the reply may have been lost.
	j.request.Began = rand.Text()
	if err := j.api.Begin(ctx, flake.Beginning{Run: j.request.Run, Job: *j.identity(), Key: j.request.Began}); err != nil {
		j.c.Warn(fmt.Sprintf("the job's beginning was not recorded, so the gate of the whole run will not know if it is killed: %s", err))
	}
}

// giveUp returns an error that leaves the job with no upload, having told the gate
// of the whole run, which would otherwise know nothing of the job.
func (j *job) giveUp(ctx context.Context, reason string, cause error) error {
	if j.request.Run != "" && !errors.Is(cause, flake.ErrUnavailable) {
		j.problem(reason, "Its gate could not judge it: %s.", cause)
		j.askWithoutUpload()
		_, _ = j.ask(ctx) // the cause matters more than a failure to tell of it
	}
	return cause
}

func (j *job) identity() *flake.Job {
	o := j.origin
	return &flake.Job{Name: o.Job, Shard: o.Shard, Env: o.Env, Component: o.Component, Attempt: max(o.Attempt, 1)}
}

// takeReports finds reports that were written before the gate began.
func (j *job) takeReports() (err error) {
	if j.reports, err = findReports(j.paths); err != nil || !slices.Contains(j.paths, stdin) {
		return err
	}
	return j.spool(func(file io.Writer) error {
		_, err := io.Copy(file, j.c.In)
		return err
	})
}

func (j *job) spoolPath() string { return filepath.Join(j.scratch, "stream") }

// spool keeps the report that comes as a stream, which reruns need to read again.
func (j *job) spool(write func(io.Writer) error) error {
	if j.scratch == "" {
		return errors.Join(write(io.Discard), errors.New("there is no temporary folder to keep the report in: free some space, or set TMPDIR"))
	}
	return console.WriteFile(j.spoolPath(), func(file io.Writer) error {
		w := &deferringWriter{to: file}
		return errors.Join(write(w), w.err)
	})
}

// deferringWriter keeps its first error for later, so that a full disk does not end the tests.
type deferringWriter struct {
	to  io.Writer
	err error
}

func (w *deferringWriter) Write(data []byte) (int, error) {
	if w.err == nil {
		_, w.err = w.to.Write(data)
	}
	return len(data), nil
}

func (j *job) runCommand() error {
	before := watchReports(j.paths)
	run := func(also io.Writer) error {
		began := time.Now()
		exit, err := runner.Process{
			Args: j.command, Stdin: j.c.In, Stdout: io.MultiWriter(also, j.c.Passthrough()), Stderr: j.c.Err, OnTerminal: j.c.Interactive(),
		}.Run()
		if err == nil {
			j.exit, j.request.ExitCode, j.took = &exit, &exit.Code, time.Since(began)
		}
		return err
	}
	var err error
	if slices.Contains(j.paths, stdin) {
		err = j.spool(run)
	} else {
		err = run(io.Discard)
	}
	if err != nil {
		return err
	}

	found, stale, err := before.fresh()
	const advice = "check that the tests ran, and where they write their reports"
	switch {
	case err != nil:
		j.problem(flake.ReasonMissingReport, "There is no report to read: %s.", err)
	case len(found.paths) == 0:
		j.problem(flake.ReasonStaleReport, "The command did not write %s, which is from before it began: %s.", flake.Some(stale, 3), advice)
	case len(stale) > 0 && j.exit.Code != 0:
		j.reports = found
		j.problem(flake.ReasonStaleReport, "The command failed and did not write %s, so those tests may not have run: delete old reports first.", flake.Some(stale, 3))
	case len(stale) > 0:
		j.c.Warn(fmt.Sprintf("left out %s from before the command began: %s", flake.Plural(len(stale), "report"), flake.Some(stale, 3)))
		fallthrough
	default:
		j.reports = found
	}
	return nil
}

func (j *job) problem(reason, why string, args ...any) {
	j.request.Problems = append(j.request.Problems, flake.Problem{Reason: reason, Why: flake.Clip(secret.Mask(masking().Values.Mask(fmt.Sprintf(why, args...))), 1500)})
}

// store sends the reports, and notes what the command's end says beside them.
func (j *job) store(ctx context.Context) (receipt flake.Receipt, err error) {
	if j.reports != nil {
		j.reports.copies = map[string]string{stdin: j.spoolPath()}
	}
	if j.noStore != nil {
		return receipt, j.noStore
	}
	if j.reports != nil {
		receipt, err = j.reports.ingest(ctx, j.c, j.api, j.origin)
		if j.exit != nil && (errors.Is(err, flake.ErrInvalid) || errors.Is(err, flake.ErrTooLarge)) {
			j.problem(flake.ReasonUnreadableReport, "The report cannot be read: %s.", err)
			err = nil
		}
	}
	if j.request.Upload = receipt.Upload; receipt.Upload != 0 {
		j.request.Run = receipt.Run
	} else {
		j.askWithoutUpload()
	}
	if j.exit != nil && err == nil {
		j.request.Problems = append(j.request.Problems, runner.Problems(j.command, j.c.Getenv, *j.exit, receipt.Failed)...)
	}
	return receipt, err
}

func (j *job) ask(ctx context.Context) (flake.Answer, error) {
	if j.noStore != nil {
		return flake.Answer{}, j.noStore
	}
	ctx, cancel := serverDeadline(ctx, j.c, 0)
	defer cancel()
	return j.api.Gate(ctx, j.request)
}

// askWithoutUpload has the request say what an upload would have.
func (j *job) askWithoutUpload() {
	j.request.Job, j.request.Place = j.identity(), flake.Place{Branch: j.origin.Run.Branch, PullRequest: j.origin.Run.PullRequest, Dirty: j.origin.Run.Dirty}
}

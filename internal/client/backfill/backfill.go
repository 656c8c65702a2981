// Package backfill stores the test reports that past GitHub Actions runs have left as
// artifacts. Each artifact is one imported upload, so nothing is investigated or posted.
package backfill

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/provider/github"
)

// Backfill is one pass over a repository's runs.
type Backfill struct {
	From *github.Actions
	// Since and Until bound when the runs were created.
	Since, Until time.Time
	// Patterns pick artifacts by name, and label them. With none, all are tried.
	Patterns []feed.Layout
}

// Artifact is one that is wanted, with what it would be stored as.
type Artifact struct {
	github.Artifact
	flake.Origin
}

// artifacts lists a run's, and apart from them the names that no pattern matches.
func (b Backfill) artifacts(ctx context.Context, run github.WorkflowRun) (wanted []Artifact, unmatched []string, err error) {
	all, err := b.From.Artifacts(ctx, run)
	if err != nil || len(all) == 0 {
		return nil, nil, err
	}
	reruns, err := b.From.Reruns(ctx, run)
	for _, a := range all {
		origin := flake.Origin{Run: runOf(run), Job: run.Workflow, Attempt: attemptAt(a.CreatedAt, reruns), Imported: true}
		if origin, ok := label(origin, a.Name, run, b.Patterns); ok {
			wanted = append(wanted, Artifact{a, origin})
		} else {
			unmatched = append(unmatched, a.Name)
		}
	}
	return wanted, unmatched, err
}

// Run stores what is not in the ledger yet, newest first. Progress is called before
// each run. The summary holds even if there is an error.
func (b Backfill) Run(ctx context.Context, to *client.Client, done *feed.Ledger, progress func(Summary, time.Time)) (Summary, error) {
	scratch, err := os.CreateTemp("", "inquest-artifact-")
	if err != nil {
		return Summary{}, err
	}
	defer os.Remove(scratch.Name())
	defer scratch.Close()

	p := pass{Backfill: b, to: to, done: done, scratch: scratch, sum: Summary{Warnings: []string{}}}
	for run, err := range b.From.Runs(ctx, b.Since, b.Until) {
		if err == nil {
			progress(p.sum, run.CreatedAt)
			err = p.run(ctx, run)
		}
		if err != nil {
			return p.summary(), err
		}
	}
	return p.summary(), nil
}

type pass struct {
	Backfill
	to      *client.Client
	done    *feed.Ledger
	scratch *os.File

	sum   Summary
	notes notes
}

func (p *pass) run(ctx context.Context, run github.WorkflowRun) error {
	// Another attempt, or other patterns, may bring artifacts that were not stored.
	entry := fmt.Sprintf("run %d/%d %q", run.ID, run.Attempts, p.Patterns)
	if p.done.Has(entry) {
		p.sum.DoneBefore++
		return nil
	} else if !run.Completed {
		p.sum.Unfinished++
		return nil
	}
	artifacts, unmatched, err := p.artifacts(ctx, run)
	if err != nil {
		return err
	}
	p.notes.unmatched.add(unmatched...)

	before := p.sum
	for _, a := range artifacts {
		if err = p.artifact(ctx, a); err != nil {
			break
		}
	}
	if p.sum.Artifacts > before.Artifacts {
		p.sum.Runs++
	}
	if errors.Is(err, errSentByCI) {
		p.sum.SentByCI++
	} else if err != nil || p.sum.Failed > before.Failed {
		return err
	}
	return p.done.Add(entry)
}

// artifact counts what becomes of one. Its error is for what concerns the others too.
func (p *pass) artifact(ctx context.Context, a Artifact) error {
	entry := fmt.Sprintf("artifact %d", a.ID)
	if p.done.Has(entry) {
		return nil
	}
	receipt, err := p.store(ctx, a)
	switch {
	case err == nil && !receipt.Duplicate:
		p.sum.Artifacts++
		p.sum.Results += receipt.Tests
		p.notes.envs.add(a.Env)
	case err == nil && receipt.Upload == 0:
		return errSentByCI
	case err == nil:
		p.sum.Duplicates++
	case errors.Is(err, github.ErrExpired):
		p.sum.Expired++
		if p.notes.newestExpired.IsZero() {
			p.notes.newestExpired = a.Run.StartedAt
		}
	case errors.Is(err, errNoReport):
		p.notes.withoutReports.add(a.Name)
	case errors.Is(err, flake.ErrInvalid), errors.Is(err, flake.ErrTooLarge):
		p.sum.Unreadable++
		p.warn(a, err)
	case errors.Is(err, github.ErrUndelivered), isConflict(err):
		p.sum.Failed++
		p.warn(a, err)
		if p.notes.failedInARow++; p.notes.failedInARow == mostFailedInARow {
			return fmt.Errorf("%d artifacts in a row have failed, the last with: %w", mostFailedInARow, err)
		}
		return nil
	default:
		return err
	}
	p.notes.failedInARow = 0
	return p.done.Add(entry)
}

// mostFailedInARow keeps a firewall from using up the rate limit for nothing.
const mostFailedInARow = 10

var (
	errNoReport = errors.New("the artifact holds no report")
	errSentByCI = errors.New("CI has sent the run itself")
)

// isConflict is true of a run that a history file has given another commit.
func isConflict(err error) bool {
	refusal, ok := errors.AsType[*client.Refusal](err)
	return ok && refusal.Status == http.StatusConflict
}

func (p *pass) store(ctx context.Context, a Artifact) (flake.Receipt, error) {
	switch {
	case a.Expired:
		return flake.Receipt{}, github.ErrExpired
	case a.Bytes > formats.MaxUploadBytes:
		return flake.Receipt{}, flake.Errorf(flake.ErrTooLarge, "it has more than %d MiB, the limit for an upload", formats.MaxUploadBytes>>20)
	}
	if err := p.From.Download(ctx, a.Artifact, p.scratch, formats.MaxUploadBytes); err != nil {
		return flake.Receipt{}, err
	}
	content := func() io.Reader { return io.NewSectionReader(p.scratch, 0, formats.MaxUploadBytes) }
	if formats.KindOf(content()) == formats.Other {
		return flake.Receipt{}, errNoReport
	}
	return p.to.Ingest(ctx, a.Origin, []client.File{{Name: a.Name, Open: func() (io.ReadCloser, error) { return io.NopCloser(content()), nil }}})
}

// Preview lists the artifacts of the newest few runs that have any, and downloads none.
func (b Backfill) Preview(ctx context.Context) (wanted []Artifact, unmatched []string, err error) {
	const enough, mostRead = 5, 100
	var others names
	found, read := 0, 0
	for run, err := range b.From.Runs(ctx, b.Since, b.Until) {
		if err != nil {
			return nil, nil, err
		}
		artifacts, leftOut, err := b.artifacts(ctx, run)
		if err != nil {
			return nil, nil, err
		}
		wanted, found, read = append(wanted, artifacts...), found+min(len(artifacts), 1), read+1
		if others.add(leftOut...); found == enough || read == mostRead {
			break
		}
	}
	return wanted, others.sorted(), nil
}

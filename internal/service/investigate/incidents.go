package investigate

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/logic/owners"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/service/evidence"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// lookedInto bounds the incidents whose owners and bisections are looked for.
const lookedInto = 20

// gather collects all that the entries on some tests are made from.
func gather(ctx context.Context, v evidence.Viewpoint, repository *evidence.Repository, tests []store.Test, run string, now time.Time) (*flake.Window, error) {
	w, err := v.Collect(ctx, tests, run, store.Details, now)
	if err == nil {
		err = v.AddExamples(ctx, w)
	}
	if err == nil {
		err = repository.AddChanges(ctx, w, runIn(w, run).Topic(w.DefaultBranch))
	}
	return w, err
}

// incidentsOf gives the entries of an investigation that has its findings.
func incidentsOf(ctx context.Context, repository *evidence.Repository, inv investigation.Investigation, w *flake.Window) ([]investigation.IncidentEntry, error) {
	incidents := brief.Incidents(inv, runIn(w, inv.Run), w.Changes)
	if len(incidents) == 0 {
		return incidents, nil
	}
	ownership, err := repository.Ownership(ctx)
	book := owners.Read(ownership)
	for i, in := range incidents[:min(lookedInto, len(incidents))] {
		incidents[i].CodeOwners = book.Of(inv.Tests[slices.IndexFunc(inv.Tests, func(f flake.Finding) bool { return f.ID == in.Example.ID })])
	}
	return incidents, err
}

// Incidents gives the entries that an investigation of some tests would, and stores no investigation.
func Incidents(ctx context.Context, v evidence.Viewpoint, gitHub *github.Client, tests []store.Test, now time.Time) ([]investigation.IncidentEntry, error) {
	repository, err := evidence.RepositoryOf(ctx, v.Project, gitHub, now)
	if err != nil {
		return nil, err
	}
	w, err := gather(ctx, v, repository, tests, "", now)
	if err != nil {
		return nil, err
	}
	inv := investigation.Investigation{Tests: rules.Judge(w, "")}
	inv.Project = v.ProjectRef.Project
	slices.SortFunc(inv.Tests, rules.WorstFirst)
	incidents, err := incidentsOf(ctx, repository, inv, w)
	if err != nil {
		return nil, err
	}
	return incidents, addBisections(ctx, v.Project, incidents)
}

package triage

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/browse"
	"github.com/inquest-ci/inquest/internal/store"
)

const mostCaptures = 3

// Browse captures the first few sources on the hosts that the policy allows. No
// later stage reads a capture.
func (s *Service) Browse(ctx context.Context, inv store.Investigation) (flake.Stage, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return flake.Stage{}, err
	}
	const nothing = "No page was fetched."
	stage := flake.Stage{Name: flake.StageBrowse}
	sources := slices.DeleteFunc(a.Sources, func(source flake.Source) bool { return !browse.Allowed(source.URL, a.org.AIPolicy.BrowseHosts) })
	if b := permit(a.org.AIPolicy, flake.Browse, s.Searcher != nil && s.Browser != nil, "SERPAPI_API_KEY"); b != (setback{}) {
		return s.skip(ctx, inv, stage, b, nothing)
	}
	if len(sources) == 0 {
		return s.skip(ctx, inv, stage, setback{flake.NothingToDo, "Research found no source on an allowlisted host"}, nothing)
	}

	stage.Provider = s.Browser.Name()
	if err := inv.NoteCall(ctx, stage); err != nil {
		return flake.Stage{}, err
	}
	var out store.Output
	var first setback
	kept := 0
	for _, source := range sources[:min(mostCaptures, len(sources))] {
		capture, b, err := s.capture(ctx, inv, source.URL)
		if err != nil {
			return flake.Stage{}, err
		}
		if out.Captures, first = append(out.Captures, capture), cmp.Or(first, b); b == (setback{}) {
			kept++
		} else if b.reason != flake.PageRefused && stage.Provider != browse.DirectName { // the service would fail the next too
			break
		}
	}
	if kept == 0 {
		return s.save(ctx, inv, first.end(stage, flake.StageSkipped, "No page was captured."), out)
	}
	return s.save(ctx, inv, done(stage, "Captured %d of %s.", kept, flake.Plural(len(out.Captures), "page")), out)
}

func (s *Service) capture(ctx context.Context, inv store.Investigation, address string) (flake.Capture, setback, error) {
	bounded, cancel := context.WithTimeout(ctx, StagePatience/mostCaptures)
	defer cancel()
	var page []byte
	err := s.stillPermits(ctx, inv.Snapshot.Org, flake.Browse, false)
	if err == nil {
		page, err = s.Browser.Fetch(bounded, address)
	}
	capture := flake.Capture{URL: address, CapturedAt: s.Now().UTC()}
	if err != nil {
		b, err := setbackOf(err)
		capture.Error = b.why
		return capture, b, err
	}
	capture.Bytes = len(page)
	capture.SHA256, err = inv.Snapshot.SaveCapture(ctx, page)
	return capture, setback{}, err
}

// Capture returns a captured page.
func (s *Service) Capture(ctx context.Context, ref flake.ProjectRef, hash string) ([]byte, error) {
	project, err := s.Store.Project(ctx, ref)
	if err != nil {
		return nil, err
	}
	return project.Capture(ctx, hash)
}

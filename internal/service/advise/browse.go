package advise

import (
	"cmp"
	"context"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/provider/browse"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const mostCaptures = 3

// Browse captures the first few sources on the hosts that the policy allows. No
// later stage reads a capture.
func (s *Service) Browse(ctx context.Context, inv store.Investigation) (investigation.Stage, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return investigation.Stage{}, err
	}
	const nothing = "No page was fetched."
	stage := investigation.Stage{Name: investigation.StageBrowse}
	sources := slices.DeleteFunc(a.Sources, func(source investigation.Source) bool { return !browse.Allowed(source.URL, a.org.AIPolicy.BrowseHosts) })
	if b := permit(a.org.AIPolicy, settings.Browse, s.Searcher != nil && s.Browser != nil, "SERPAPI_API_KEY"); b != (setback{}) {
		return s.skip(ctx, inv, stage, b, nothing)
	}
	if len(sources) == 0 {
		return s.skip(ctx, inv, stage, setback{investigation.NothingToDo, "Research found no source on an allowlisted host"}, nothing)
	}

	stage.Provider = s.Browser.Name()
	if err := inv.NoteCall(ctx, stage); err != nil {
		return investigation.Stage{}, err
	}
	var out store.Output
	var first setback
	kept := 0
	for _, source := range sources[:min(mostCaptures, len(sources))] {
		capture, b, err := s.capture(ctx, inv, source.URL)
		if err != nil {
			return investigation.Stage{}, err
		}
		if out.Captures, first = append(out.Captures, capture), cmp.Or(first, b); b == (setback{}) {
			kept++
		} else if b.reason != investigation.PageRefused && stage.Provider != browse.DirectName { // the service would fail the next too
			break
		}
	}
	if kept == 0 {
		return s.save(ctx, inv, first.end(stage, investigation.StageSkipped, "No page was captured."), out)
	}
	return s.save(ctx, inv, done(stage, "Captured %d of %s.", kept, flake.Plural(len(out.Captures), "page")), out)
}

func (s *Service) capture(ctx context.Context, inv store.Investigation, address string) (investigation.Capture, setback, error) {
	bounded, cancel := context.WithTimeout(ctx, StageTimeout/mostCaptures)
	defer cancel()
	var page []byte
	err := s.stillPermits(ctx, inv.Snapshot.Org, settings.Browse, false)
	if err == nil {
		page, err = s.Browser.Fetch(bounded, address)
	}
	capture := investigation.Capture{URL: address, CapturedAt: s.Now().UTC()}
	if err != nil {
		b, err := setbackOf(err)
		capture.Error = b.why
		return capture, b, err
	}
	capture.Bytes = len(page)
	capture.SHA256, err = inv.Snapshot.SaveCapture(ctx, page)
	return capture, setback{}, err
}

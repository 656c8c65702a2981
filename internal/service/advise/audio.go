package advise

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/logic/brief"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Audio has an investigation's headline read aloud, as an MP3 that is not stored.
// The provider is sent counts and a link, and nothing from the repository.
func (s *Service) Audio(ctx context.Context, inv store.Investigation, site action.Site) (io.ReadCloser, error) {
	a, err := s.advising(ctx, inv)
	if err != nil {
		return nil, err
	}
	if b := permit(a.org.AIPolicy, settings.ElevenLabs, s.Speaker != nil, "ELEVENLABS_API_KEY"); b != (setback{}) {
		return nil, flake.Errorf(flake.ErrConflict, "%s, so there is no audio", b.why)
	}
	if !slices.ContainsFunc(a.Stages, func(stage investigation.Stage) bool { return stage.Name == investigation.StageVerdict }) {
		return nil, flake.Errorf(flake.ErrConflict, "investigation %s has no verdicts yet: ask again when it has", inv.ID)
	}

	where := "The report is investigation " + inv.ID + "."
	if page := site.Link("investigations", inv.ID); page != "" {
		where = "The report is at " + page
	}
	audio, err := s.Speaker.Speak(ctx, strings.ReplaceAll(brief.Headline(a.Tests, a.Failures), "_", " ")+" "+where)
	if b, _ := setbackOf(err); b != (setback{}) {
		return nil, flake.Errorf(flake.ErrUnavailable, "%s (%s), so there is no audio", b.why, b.reason)
	}
	return audio, err
}

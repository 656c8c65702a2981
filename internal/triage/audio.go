package triage

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Audio has an investigation's headline read aloud, as an MP3 that is not stored.
// The provider is sent counts and a link, and nothing from the repository.
func (s *Service) Audio(ctx context.Context, ref flake.ProjectRef, id string) (io.ReadCloser, error) {
	inv, err := s.find(ctx, ref, id)
	if err != nil {
		return nil, err
	}
	a, err := s.advising(ctx, inv)
	if err != nil {
		return nil, err
	}
	if b := permit(a.org.AIPolicy, flake.ElevenLabs, s.Speaker != nil, "ELEVENLABS_API_KEY"); b != (setback{}) {
		return nil, flake.Errorf(flake.ErrConflict, "%s, so there is no audio", b.why)
	}
	if !slices.ContainsFunc(a.Stages, func(stage flake.Stage) bool { return stage.Name == flake.StageVerdict }) {
		return nil, flake.Errorf(flake.ErrConflict, "investigation %s has no verdicts yet: ask again when it has", id)
	}

	where := "The report is investigation " + inv.ID + "."
	if page := s.site(ref).Link("investigations", inv.ID); page != "" {
		where = "The report is at " + page
	}
	audio, err := s.Speaker.Speak(ctx, strings.ReplaceAll(Headline(a.Tests, a.Failures), "_", " ")+" "+where)
	if b, _ := setbackOf(err); b != (setback{}) {
		return nil, flake.Errorf(flake.ErrUnavailable, "%s (%s), so there is no audio", b.why, b.reason)
	}
	return audio, err
}

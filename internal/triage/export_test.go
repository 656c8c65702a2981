package triage

import (
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
)

// DueWrites is a round of the action gate for one project, without Temporal.
var DueWrites = (*Service).dueWrites

// HasSurvey reports whether one of a project's is kept.
func HasSurvey(s *Service, ref flake.ProjectRef) bool {
	return slices.ContainsFunc(s.surveys.kept, func(k *keptSurvey) bool { return k.of.ProjectRef == ref })
}

package report

import (
	"context"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// basis adds the gate's word on the latest run, since a verdict does not tell whether one failure blocks.
// That is not cached: a quarantine can end with no upload.
func (s *Survey) basis(ctx context.Context, now time.Time) (views.Basis, error) {
	const mostBlocking = 12
	basis := s.Basis
	if s.isPast || s.From.LatestRun == "" {
		return basis, nil
	}
	_, answer, err := judgeRun(ctx, s.From.Project, s.From.LatestRun, now)
	if err != nil {
		return basis, err
	}
	latest := views.LatestRun{ID: s.From.LatestRun, Pass: answer.Pass, Summary: answer.Summary, LeftOut: basis.Runs == 0, Blocking: []flake.Failure{}}
	for _, f := range answer.Failures {
		isNamed := slices.ContainsFunc(latest.Blocking, func(other flake.Failure) bool { return other.ID == f.ID })
		if f.Decision != flake.Excused && s.team.has(f.ID) && !isNamed && len(latest.Blocking) < mostBlocking {
			latest.Blocking = append(latest.Blocking, f)
		}
	}
	basis.Latest = &latest
	return basis, nil
}

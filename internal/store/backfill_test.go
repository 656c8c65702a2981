package store

import (
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

func TestPastReportsAreStoredUnlessCIHasSentTheirRun(t *testing.T) {
	conform(t, func(f *fixture) {
		save := func(u flake.Upload) int {
			return must(f.project.SaveUploads(f.Context(), []flake.Upload{u}, epoch)).Uploads
		}
		past := func(run int, env string) flake.Upload {
			return with(upload(run, "a"), func(u *flake.Upload) {
				u.Env, u.Imported, u.Reports, u.Run.Branch = env, true, []flake.ReportFile{{Name: "r.xml"}}, "fork:main"
			})
		}
		want(f, "a run's two artifacts", save(past(1, "linux"))+save(past(1, "mac")), 2)
		want(f, "the default branch, with only a fork's runs", must(f.project.DefaultBranch(f.Context())), "")
		save(upload(2, "a"))
		want(f, "an artifact of a run that CI has sent", save(past(2, "linux")), 0)
	})
}

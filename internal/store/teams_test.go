package store

import (
	"fmt"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

func TestAMemberLeavesAnAdminWhoCanGetIn(t *testing.T) {
	conform(t, func(f *fixture) {
		ctx, org := f.Context(), must(f.store.Org(f.Context(), flake.DefaultOrg))
		for _, name := range []string{"one", "two"} {
			f.check(org.SetMember(ctx, access.Member{Name: name, Role: access.RoleAdmin}, "one", note))
		}
		f.wantError(org.RemoveMember(ctx, "one", "one", note), flake.ErrConflict)
		must(f.store.StartSession(ctx, []byte("session"), "identity", []string{"two"}, epoch))
		f.check(org.RemoveMember(ctx, "one", "one", note))
		f.wantError(org.SetMember(ctx, access.Member{Name: "two", Role: "viewer"}, "two", note), flake.ErrConflict)
	})
}

func TestRunsAreFoundByWordsAndCountedByOrg(t *testing.T) {
	conform(t, func(f *fixture) {
		f.save(upload(1, "a=boom"), upload(2, "a"))
		for words, found := range map[string]int{"R": 2, "r 2": 1, "%": 0, `r_ \`: 0} {
			want(f, words, len(must(f.project.ListRuns(f.Context(), views.RunQuery{Words: words}, "", 10)).Items), found)
		}
		for org, waiting := range map[string]int{"": 1, flake.DefaultOrg: 1, "other": 0} {
			pending, _, err := f.store.Backlog(f.Context(), org)
			want(f, "the backlog of "+org, fmt.Sprint(pending, err), fmt.Sprint(waiting, nil))
		}
		want(f, "the oldest run since the first upload", must(f.project.OldestSince(f.Context(), 1)).Equal(upload(2).Run.StartedAt), true)
	})
}

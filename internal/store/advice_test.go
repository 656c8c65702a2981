package store

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func (f *fixture) orgWithBudget(searches int) Org {
	edit := func(p *settings.AIPolicy) error { p.Enabled, p.DailySearches = true, searches; return nil }
	must(must(f.store.Org(f.Context(), flake.DefaultOrg)).ChangeAIPolicy(f.Context(), edit, note))
	return must(f.store.Org(f.Context(), flake.DefaultOrg))
}

func TestEachSearchThatIsSentIsChargedAndAKeptOneIsNotSent(t *testing.T) {
	conform(t, func(f *fixture) {
		org := f.orgWithBudget(3)
		begin := func(query string, after time.Duration, turn SearchTurn) []investigation.Source {
			f.Helper()
			got, sources, err := org.BeginSearch(f.Context(), query, epoch.Add(after))
			f.check(err)
			want(f, fmt.Sprint(query, " after ", after), got, turn)
			return sources
		}
		begin("a", 0, SearchYours)
		begin("a", time.Second, SearchBusy)
		begin("a", time.Minute, SearchYours) // its maker has died
		f.check(org.KeepSearch(f.Context(), "a", []investigation.Source{{URL: "u"}}))

		begin("refused", time.Hour, SearchYours)
		f.check(org.AbandonSearch(f.Context(), "refused", false))
		begin("timed out", time.Hour, SearchYours)
		f.check(org.AbandonSearch(f.Context(), "timed out", true))
		begin("b", time.Hour, SearchOverBudget)
		begin("timed out", time.Hour, SearchOverBudget)
		want(f, "kept", begin("a", time.Hour, SearchKept)[0].URL, "u")

		begin("b", 24*time.Hour, SearchYours)
		f.check(org.KeepSearch(f.Context(), "b", []investigation.Source{}))
		begin("b", 25*time.Hour, SearchKept)
		begin("a", 8*24*time.Hour, SearchYours)
	})
}

func TestProcessesAtOnceKeepToTheBudget(t *testing.T) {
	conform(t, func(f *fixture) {
		f.orgWithBudget(3)
		var made atomic.Int32
		var all sync.WaitGroup
		for i := range 6 {
			org := must(f.connect().Org(f.Context(), flake.DefaultOrg))
			all.Go(func() {
				if turn, _, err := org.BeginSearch(f.Context(), fmt.Sprint(i), epoch); err == nil && turn == SearchYours {
					made.Add(1)
				}
			})
		}
		all.Wait()
		want(f, "searches", made.Load(), 3)
	})
}

func TestAnAIPolicyIsOffAtFirstAndAuditedInEveryProject(t *testing.T) {
	conform(t, func(f *fixture) {
		want(f, "allowed", must(f.store.Org(f.Context(), flake.DefaultOrg)).AIPolicy.Allows(settings.Gemini), false)
		other := must(f.store.EnsureProject(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "other"}))
		f.orgWithBudget(1)
		f.orgWithBudget(1)
		want(f, "entries", len(must(other.Audit(f.Context(), "", 9)).Items)*10+f.count("audit_log"), 12)
	})
}

func TestACaptureIsKeptOnceAndOnlyForItsProject(t *testing.T) {
	conform(t, func(f *fixture) {
		must(f.project.SaveCapture(f.Context(), []byte("abc")))
		hash := must(f.project.SaveCapture(f.Context(), []byte("abc")))
		want(f, "the capture", hash[:8]+string(must(f.project.Capture(f.Context(), hash))), "ba7816bfabc")
		_, err := must(f.store.EnsureProject(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "other"})).Capture(f.Context(), hash)
		f.wantError(err, flake.ErrNotFound)
	})
}

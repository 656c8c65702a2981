package store

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/access"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

const (
	oldKey  = "an old key of thirty-two characters or more"
	newKey  = "thirty-two characters or more of a new key"
	private = "a private error"
)

// fill puts a row in every table, with private in each column that may be sealed.
func (f *fixture) fill() {
	ctx, org := f.Context(), must(f.store.Org(f.Context(), flake.DefaultOrg))
	f.save(with(upload(1, "a="+private, "b"), func(u *flake.Upload) {
		u.Run.PullRequest = "7"
		u.Reports = []flake.ReportFile{{Name: "r.xml", Body: zstd.EncodeTo(nil, []byte(private))}}
	}))
	saw, owner := f.window(f.snapshot(), "a"), Owner{"workflow", "run"}
	inv, _, err := f.snapshot().Claim(ctx, Claim{Subject: investigation.Subject{Run: "r1"}, Owner: owner, Idempotency: Idempotency{Key: "k"}, Now: epoch})
	f.check(err)
	f.check(inv.NoteCall(ctx, investigation.Stage{Provider: "model"}))
	f.check(inv.SaveStage(ctx, investigation.Stage{Name: investigation.StageVerdict}, Output{Evidence: saw, Findings: []flake.Finding{{Signature: private}}, Brief: private}, epoch))
	must(inv.End(ctx, investigation.StatusCompleted, "", epoch))
	f.check(f.project.Begin(ctx, flake.Beginning{Run: "r1", Key: "k"}, epoch))
	f.check(f.project.SaveSources(ctx, flake.Sources{Commits: []flake.Commit{{ID: "c", Subject: private}}}, epoch))
	must(f.project.SaveAnswer(ctx, flake.Answer{Run: "r1", Summary: private}, saw, Idempotency{"key", "request"}, flake.GateRequest{}))
	must(f.project.SaveCapture(ctx, []byte(private)))
	must(f.project.SaveRepair(ctx, repairs.Repair{ID: "rep-a", Why: private}))
	must(f.project.ChangeDestinations(ctx, note, func(d *settings.Destinations) (string, error) { d.SlackURL = new(private); return "Slack", nil }))
	must(f.snapshot().PlanTickets(ctx, epoch, func([]action.Ticket, map[int64]bool) []action.Ticket {
		return []action.Ticket{{Tests: []string{"a"}, Signature: private, Issue: action.Permit{State: action.Held, Why: private}}}
	}))
	org.AIPolicy.DailySearches = 1
	_, _, err = org.BeginSearch(ctx, "query", epoch)
	f.check(err)
	f.check(org.KeepSearch(ctx, "query", []investigation.Source{{Title: private}}))

	tests := must(f.snapshot().Tests(ctx))
	must(f.project.ChangeQuarantine(ctx, must(f.project.Revision(ctx, "")), epoch, Move{Test: tests[0], Action: audit.Admit, Note: note}))
	must(f.project.AddRuling(ctx, flake.IncidentRuling{Kind: flake.RuledReal, Error: private, At: epoch}, map[Test][]flake.Signature{tests[0]: {{Text: private}}}, Owner{}))
	must(f.project.Alias(ctx, tests[1], tests[0], note))
	f.check(org.SetMember(ctx, access.Member{Name: "m", Role: access.RoleAdmin}, "", note))
	f.check(org.AddToken(ctx, access.Token{ID: "t"}, []byte("token")))
	f.check(org.Bind(ctx, access.Binding{ID: "b", Member: "m"}, note))
	f.check(org.AllowRepository(ctx, access.Repository{ID: "1"}, note))
	must(f.store.StartSession(ctx, []byte("session"), "identity", []string{"m"}, epoch))
}

// dump returns every table's rows, in a form that both databases share.
func (f *fixture) dump(s *Store) map[string]string {
	catalog := `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name <> 'schema_versions'`
	if s.postgres {
		catalog = `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'schema_versions'`
	}
	dump, name := map[string]string{}, ""
	f.check(each(f.Context(), s.db, catalog, nil, []any{&name}, func() error { dump[name] = ""; return nil }))
	for name := range dump {
		rows := must(s.db.QueryContext(f.Context(), `SELECT * FROM `+name))
		var lines []string
		for row := make([]any, len(must(rows.Columns()))); rows.Next(); {
			f.check(rows.Scan(pointers(row)...))
			for i, value := range row {
				if data, ok := value.([]byte); ok {
					if plain, err := unpack(data); err == nil {
						data = plain
					}
					row[i] = string(data)
				}
			}
			lines = append(lines, strings.NewReplacer("true", "1", "false", "0").Replace(fmt.Sprintln(row...)))
		}
		slices.Sort(lines)
		dump[name] = strings.Join(lines, "")
	}
	return dump
}

// rekeyed goes on as a new process with some keys would.
func (f *fixture) rekeyed(keys string) {
	f.store = f.connect()
	f.check(f.store.UseKeys(f.Context(), keys, true))
	f.project = must(f.store.Project(f.Context(), defaultRef))
}

func (f *fixture) exposed() (tables []string) {
	plain := digestOf([]byte(private))
	for name, rows := range f.dump(f.store) {
		if strings.Contains(rows, private) || strings.Contains(rows, string(plain[1:])) {
			tables = append(tables, name)
		}
	}
	return tables
}

func TestWithAKeyNoTableHasAFailuresText(t *testing.T) {
	conform(t, func(f *fixture) {
		f.rekeyed(oldKey)
		f.fill()
		want(f, "exposed", fmt.Sprint(f.exposed()), "[]")
		f.wantError(f.connect().UseKeys(f.Context(), "", true), errNoKey)
		f.wantError(f.connect().UseKeys(f.Context(), newKey, true), errNoKey)
		f.wantError(f.connect().UseKeys(f.Context(), "short", true), flake.ErrInvalid)
	})
}

func TestEncryptingAndRotatingLoseNoMatch(t *testing.T) {
	conform(t, func(f *fixture) {
		f.fill()
		want(f, "tables with the text", len(f.exposed()), 16)
		keyless := f.project
		f.wantError(f.connect().UseKeys(f.Context(), oldKey, false), flake.ErrConflict)

		f.rekeyed(oldKey)
		want(f, "exposed", fmt.Sprint(f.exposed()), "[]")
		_, err := keyless.SaveUploads(f.Context(), []flake.Upload{upload(9, "a="+private)}, epoch)
		f.wantError(err, errNoKey)
		f.save(upload(2, "a="+private))

		f.rekeyed(newKey + ", " + oldKey)
		f.save(upload(3, "a="+private))
		want(f, "sealed again", must(f.store.Rekey(f.Context())), len(sealedColumns)) // no search, and two rows for the signature
		want(f, "and again", must(f.store.Rekey(f.Context())), 0)

		f.rekeyed(newKey)
		f.save(upload(4, "a="+private))
		want(f, "texts and signatures", f.count("failure_texts")+f.count("signatures"), 3)
		s := f.snapshot()
		want(f, "matches", len(must(s.FailedWith(f.Context(), private, must(s.Run(f.Context(), "r4")), 5))), 1)
		inv := must(f.project.Investigations(f.Context(), InvestigationFilter{}, "", 1))[0]
		want(f, "the brief", must(inv.Read(f.Context())).Brief, private)
		want(f, "the evidence", firstChains(must(inv.Evidence(f.Context())))[0].Links[0].Signature, private)
	})
}

func TestProcessesThatStartTogetherShareOneIndexKey(t *testing.T) {
	conform(t, func(f *fixture) {
		var starting sync.WaitGroup
		stores := []*Store{f.store, f.connect(), f.connect(), f.connect()}
		for _, s := range stores {
			starting.Go(func() {
				if err := s.UseKeys(f.Context(), oldKey, false); err != nil {
					f.Error(err)
				}
			})
		}
		starting.Wait()
		for _, s := range stores {
			want(f, "the index key", string(s.keys.index), string(f.store.keys.index))
		}
	})
}

func TestEncryptingThatWasInterruptedIsFinished(t *testing.T) {
	conform(t, func(f *fixture) {
		f.fill()
		f.store.keys = must(parseKeys(oldKey))
		f.check(f.store.write(f.Context(), 0, func(t *tx) error { return f.store.makeIndexKey(f.Context(), t) }))
		f.rekeyed(oldKey)
		want(f, "exposed", fmt.Sprint(f.exposed()), "[]")
	})
}

func TestAProcessWithStaleKeysStoresNothing(t *testing.T) {
	conform(t, func(f *fixture) {
		stores := func(p Project) error {
			_, err := p.SaveUploads(f.Context(), []flake.Upload{upload(1, "a="+private)}, epoch)
			return err
		}
		f.rekeyed(oldKey)
		beforeRestore := f.project
		backup := must(OpenSQLite(f.Context(), filepath.Join(f.TempDir(), "backup.db")))
		defer backup.Close()
		must(backup.Project(f.Context(), defaultRef))
		must(f.store.CopyFrom(f.Context(), backup))
		f.wantError(stores(beforeRestore), flake.ErrUnavailable)

		f.rekeyed(oldKey)
		beforeRotation := f.project
		f.rekeyed(newKey + "," + oldKey)
		must(f.store.Rekey(f.Context()))
		f.wantError(stores(beforeRotation), errNoKey)
		f.check(stores(f.project))
	})
}

func TestATamperedValueIsRefused(t *testing.T) {
	keys := must(parseKeys(oldKey))
	sealed := keys.pack([]byte(private))
	for i := range sealed[1:] {
		changed := bytes.Clone(sealed)
		changed[i+1] ^= 1
		if value, err := keys.unpack(changed); err == nil {
			t.Errorf("with byte %d changed, got %q", i+1, value)
		}
	}
}

func TestACopyCarriesEveryRowBothWays(t *testing.T) {
	conform(t, func(f *fixture) {
		source := &fixture{T: f.T, open: func() (*Store, error) { return OpenSQLite(f.Context(), filepath.Join(f.TempDir(), "source.db")) }}
		source.rekeyed(oldKey)
		source.fill()
		must(source.store.EnsureProject(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "second"}))
		back := source.connect()
		must(f.store.CopyFrom(f.Context(), source.store))
		must(back.CopyFrom(f.Context(), f.store))
		there, andBack := f.dump(f.store), f.dump(back)
		for name, rows := range f.dump(source.store) {
			if rows == "" || there[name] != rows || andBack[name] != rows {
				f.Errorf("%s: had %q, then %q, then %q", name, rows, there[name], andBack[name])
			}
		}
		_, err := f.store.CopyFrom(f.Context(), back)
		f.wantError(err, flake.ErrConflict)

		f.rekeyed(oldKey)
		must(f.store.EnsureProject(f.Context(), flake.ProjectRef{Org: flake.DefaultOrg, Project: "third"}))
		want(f, "history", f.strip(f.snapshot(), "a"), "f")
	})
}

func TestRetentionTakesReportsFirstAndLeavesEvidence(t *testing.T) {
	conform(t, func(f *fixture) {
		const day = 24
		f.fill()
		var imports []flake.Upload
		for n := range 150 {
			imports = append(imports, with(upload(2+n, fmt.Sprint("a=error ", string(rune('a'+n%26)))), func(u *flake.Upload) { u.Imported = true }))
		}
		f.save(imports...)
		must(f.project.SaveAnswer(f.Context(), flake.Answer{Run: "newer"}, nil, Idempotency{}, flake.GateRequest{}))
		prune := func(days int) Pruned { return must(f.project.Prune(f.Context(), epoch.AddDate(0, 0, days))) }
		want(f, "after 29 days", prune(29), Pruned{})
		want(f, "after 31", prune(31), Pruned{Reports: 1})
		want(f, "of a project that has gone quiet", prune(900), Pruned{})

		must(f.project.SaveUploads(f.Context(), []flake.Upload{upload(450*day, "a=new"), upload(0, "a")}, epoch.AddDate(0, 0, 450)))
		want(f, "once it has newer runs", prune(451), Pruned{Runs: 150})
		f.check(f.store.Dequeue(f.Context(), must(f.store.SettledRuns(f.Context(), epoch))[0]))
		want(f, "once it is dequeued", prune(451), Pruned{Runs: 1})
		want(f, "what is left", fmt.Sprint(f.count("runs"), f.count("attempts"), f.count("failure_texts"), f.count("signatures"), f.count("answers"), f.count("captures")), "2 1 1 2 1 1")
		inv := must(f.project.Investigations(f.Context(), InvestigationFilter{}, "", 1))[0]
		want(f, "the evidence", firstChains(must(inv.Evidence(f.Context())))[0].Links[0].Signature, private)

		f.check(f.store.PruneExpired(f.Context(), epoch.AddDate(0, 0, 8)))
		want(f, "what has run out", f.count("sessions")+f.count("bindings")+f.count("searches"), 0)
	})
}

func TestPostgresIsMigratedOnlyWhenAsked(t *testing.T) {
	conform(t, func(f *fixture) {
		must(f.store.db.ExecContext(f.Context(), `DELETE FROM schema_versions WHERE version_id >= 9;
			DROP INDEX attempts_by_errors; ALTER TABLE attempts DROP COLUMN errors_id; ALTER TABLE failure_texts DROP COLUMN parted;
			DROP TABLE beginnings; ALTER TABLE uploads DROP COLUMN extent; ALTER TABLE uploads DROP COLUMN exact;
			DROP INDEX answers_observed; ALTER TABLE answers DROP COLUMN observed; ALTER TABLE runs DROP COLUMN author;
			ALTER TABLE runs DROP COLUMN link; DROP TABLE sources; DROP TABLE ruled_tests; DROP TABLE rulings;
			DROP INDEX verdicts_by_test; DROP INDEX investigations_to_announce; ALTER TABLE investigations DROP COLUMN to_announce;
			ALTER TABLE org_audit_log DROP COLUMN why; DROP TABLE request_keys`))
		if f.store.postgres {
			_, err := f.open()
			f.wantError(err, flake.ErrConflict)
		} else {
			f.connect()
			want(f, "rows", f.count("failure_texts WHERE parted"), 0)
		}
	})
}

package upkeep_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/service/launch"
	"github.com/inquest-ci/inquest/internal/service/upkeep"
	"github.com/inquest-ci/inquest/internal/store"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

type failingArchive struct {
	failFor string
	sent    []string
}

func (a *failingArchive) Send(_ context.Context, all []investigation.Archived) error {
	if all[0].Project == a.failFor {
		return errors.New("refused")
	}
	a.sent = append(a.sent, all[0].Project)
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARetryRepeatsOnlyTheProjectsThatFailed(t *testing.T) {
	ctx := t.Context()
	db := must(store.OpenSQLite(ctx, filepath.Join(t.TempDir(), "inquest.db")))
	defer db.Close()
	for _, name := range []string{"a", "b", "c"} {
		snapshot := must(must(db.EnsureProject(ctx, flake.ProjectRef{Org: flake.DefaultOrg, Project: name})).Snapshot(ctx))
		inv, _, err := snapshot.Claim(ctx, store.Claim{Subject: investigation.Subject{Run: "1"}})
		must(must(inv, err).End(ctx, investigation.StatusCompleted, "", time.Now()))
	}
	archive := &failingArchive{failFor: "b"}
	s, req := upkeep.Service{Store: db, Now: time.Now, Archive: archive}, launch.UpkeepRequest{Job: launch.ExportVerdicts, Again: true}
	var progress upkeep.Progress
	save := func(p upkeep.Progress) { progress = p }
	if _, err := s.Run(ctx, req, progress, save); err == nil || !strings.Contains(err.Error(), "default/b") {
		t.Fatalf("got %v", err)
	}
	archive.failFor = ""
	if summary := must(s.Run(ctx, req, progress, save)); fmt.Sprint(archive.sent) != "[a c b]" || summary != "Exported 3 investigations of 4 projects." {
		t.Errorf("sent %v: %s", archive.sent, summary)
	}
}

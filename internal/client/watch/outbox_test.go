package watch

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Reports may wait in the outbox across an upgrade, under the names of Go's fields.
func TestTheFirstReleasesEnvelopeIsReadWhole(t *testing.T) {
	const stored = `{"Name":"a.xml","Origin":{"Attempt":2,"Job":"j","Shard":"s","Env":"e","Component":"web","Tags":{"k":"v"},"Imported":false,
		"Run":{"id":"1","commit":"c","head_commit":"h","branch":"b","pull_request":"7","target_branch":"t","dirty":true,"started_at":"2026-01-02T00:00:00Z"}}}`
	want := envelope{"a.xml", flake.Origin{
		Attempt: 2, Job: "j", Shard: "s", Env: "e", Component: "web", Tags: map[string]string{"k": "v"},
		Run: flake.Run{ID: "1", Commit: "c", HeadCommit: "h", Branch: "b", PullRequest: "7", TargetBranch: "t", Dirty: true, StartedAt: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)},
	}}
	var got envelope
	if err := json.Unmarshal([]byte(stored), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and %v", got, err)
	}
}
